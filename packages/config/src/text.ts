import { readFileSync, statSync } from "node:fs";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { messageOf, unlessMissing } from "@x/format";
import { parse, TomlError } from "smol-toml";
import { ConfigError } from "./errors.js";

export const MAX_BYTES = 1024 * 1024;

/** Gives undefined if there is no such file. */
export function readConfigBytes(path: string): Buffer | undefined {
  try {
    const stats = unlessMissing(() => statSync(path));
    if (!stats) return undefined;
    if (!stats.isFile() && !stats.isFIFO()) throw new Error("it is not a file");
    if (stats.size > MAX_BYTES) throw new Error("it is larger than 1 MiB");
    return readFileSync(path);
  } catch (error) {
    throw new ConfigError("ERR_BAD_CONFIG", `Cannot read ${path}: ${messageOf(error)}.`, { cause: error });
  }
}

function syntaxHint(line: string): string {
  if (/[‘’“”„]/.test(line)) return 'Replace the curly quotes with straight ones: "like this".';
  if (/[^\S\t ]|\p{Cf}/u.test(line))
    return "That line holds an invisible character, such as a no-break space. Type it again.";
  if (line.startsWith("```")) return "Remove the lines of backticks, which only mark code in Markdown.";
  if (line.includes("\\")) return "Write paths with forward slashes, or put the text in 'single quotes'.";
  if (/^\s*\[\s*mirror\s*\]/.test(line)) return "Begin each mirror with [[mirror]], in double brackets.";
  if (/=\s*(True|False|yes|no|on|off)\s*$/i.test(line)) return "Write true or false, in small letters.";
  if (/=\s*[^\s"'[{]/.test(line)) return 'Text goes in quotes, as in: interval = "10m"';
  return 'Each line is key = "value", no key comes twice, and [[mirror]] begins each mirror.';
}

/** The Encoding Standard's "decode": UTF-8, unless a byte order mark says UTF-16, as PowerShell's does. */
export function decode(bytes: Buffer): string {
  return legacyHookDecode(bytes);
}

/** Encodes a text as `original` was, with the same byte order mark. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  if (encoding === null) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

/** `path` is only for the messages. */
export function parseToml(bytes: Buffer, path: string): Record<string, unknown> {
  const text = decode(bytes).replace(/\r\n?/g, "\n");
  if (text.includes("\uFFFD"))
    throw new ConfigError("ERR_BAD_CONFIG", `${path} is not UTF-8 text.`, {
      hint: "Save it again, choosing the encoding UTF-8.",
    });
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The parser's error quotes the lines around it, which may hold a password, so it is not the cause.
    const [problem = ""] = error.message.replace("Invalid TOML document: ", "").split("\n");
    const line = text.split("\n")[error.line - 1] ?? "";
    const key = /^\s*([a-z_]{1,20})\s*=/.exec(line)?.[1];
    const where = `${path}, line ${error.line}${key ? `, key "${key}"` : ""}`;
    throw new ConfigError("ERR_BAD_CONFIG", `${where}: ${problem}.`, { hint: syntaxHint(line) });
  }
}
