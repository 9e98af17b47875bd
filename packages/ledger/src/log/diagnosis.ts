/** Words for what is wrong with a line, including the ways in which an editor or a shell re-saves a file. */
import { NEWLINE } from "../format/line.js";
import type { LogFile } from "./file.js";

export function describeBadHeader(file: LogFile): string {
  const bytes = file.slice(0, 256);
  const text = bytes.toString();
  if (text === "") return "the file is empty";
  if (text.includes("c\0r\0c\0")) return "it was saved as UTF-16";
  if (text.startsWith("\uFEFF")) return "it was saved with a byte order mark";
  if (text.includes("}\r")) return "it was saved with CR or CRLF line endings";
  if (!text.includes("request-ledger")) return "it is not a ledger's header";
  return /^\{"crc":"\w+","format":\S*(\n|$)/.test(text)
    ? describeBadLine(bytes)
    : "its JSON was reformatted, or text was added around it";
}

/** `bytes` start with the line. */
export function describeBadLine(bytes: Buffer): string {
  const end = bytes.indexOf(NEWLINE);
  if (end === -1) return "the file was cut short";
  return end === 0 ? "it is empty" : "it does not match its checksum";
}
