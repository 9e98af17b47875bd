import { readFileSync, statSync } from "node:fs";
import { codeOf, messageOf } from "@x/mirror/read";
import { parse, TomlError } from "smol-toml";
import { ConfigError } from "./errors.js";

const MAX_BYTES = 1024 * 1024;

function readBytes(path: string): Buffer {
  try {
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isFIFO()) throw new Error("it is not a file");
    if (stats.size > MAX_BYTES) throw new Error("it is larger than 1 MiB");
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") {
      throw new ConfigError("ERR_NO_CONFIG", `There is no configuration file at ${path}.`, {
        hint: 'Create it with the lines [[mirror]], github = "OWNER/REPOSITORY" and dir = "~/mirrors/NAME", or give --config FILE.',
      });
    }
    throw new ConfigError("ERR_BAD_CONFIG", `Cannot read ${path}: ${messageOf(error)}.`, { cause: error });
  }
}

function decode(path: string, bytes: Buffer): string {
  // Windows PowerShell saves UTF-16.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new ConfigError("ERR_BAD_CONFIG", `${path} is not UTF-8 text.`, {
      hint: "Save it again, choosing the encoding UTF-8.",
    });
  }
}

function syntaxHint(line: string): string {
  if (/[‘’“”„]/.test(line)) return 'Replace the curly quotes with straight ones: "like this".';
  if (/[^\S\t ]|\p{Cf}/u.test(line))
    return "That line holds an invisible character, such as a no-break space. Type it again.";
  if (line.includes("\\")) return "Write paths with forward slashes, or put the text in 'single quotes'.";
  if (/^\s*\[\s*mirror\s*\]/.test(line)) return "Begin each mirror with [[mirror]], in double brackets.";
  if (/=\s*(True|False|yes|no|on|off)\s*$/i.test(line)) return "Write true or false, in small letters.";
  if (/=\s*[^\s"'[{]/.test(line)) return 'Text goes in quotes, as in: interval = "10m"';
  return 'Each line is key = "value", no key comes twice, and [[mirror]] begins each mirror.';
}

export function readToml(path: string): Record<string, unknown> {
  const text = decode(path, readBytes(path));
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
