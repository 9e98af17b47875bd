import { closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { codeOf, MirrorError, unlessMissing } from "../errors.js";

/** Just below the longest string that Node can hold. */
export const MAX_FILE_BYTES = 500 * 2 ** 20;
const MAX_DEPTH = 100;
const decoder = new TextDecoder("utf-8", { fatal: true });

/** Looks at the bytes, because parsing a deep nest is what would exhaust memory. */
function nestsTooDeep(bytes: Uint8Array): boolean {
  let depth = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === 0x22) {
      for (at++; at < bytes.length && bytes[at] !== 0x22; at++) if (bytes[at] === 0x5c) at++;
    } else if (byte === 0x5b || byte === 0x7b) {
      if (++depth > MAX_DEPTH) return true;
    } else if (byte === 0x5d || byte === 0x7d) depth--;
  }
  return false;
}

/** Parses a file or a response. `source` names it in errors, which never quote the content. */
export function parseJson(bytes: Uint8Array, source: string): unknown {
  if (nestsTooDeep(bytes)) {
    throw new MirrorError("ERR_LIMIT", `${source} nests deeper than the limit of ${MAX_DEPTH} levels.`);
  }
  try {
    return JSON.parse(decoder.decode(bytes));
  } catch {
    throw new MirrorError("ERR_BAD_JSON", `${source} is not valid JSON in UTF-8.`);
  }
}

/** Reads a regular file, or gives undefined if there is none. A link could lead out of the mirror. */
export function readBytes(path: string): Buffer | undefined {
  const notAFile = (): MirrorError => new MirrorError("ERR_BAD_JSON", `${path} is not a regular file.`);
  let fd;
  try {
    fd = unlessMissing(() =>
      openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK),
    );
  } catch (error) {
    throw codeOf(error) === "ELOOP" ? notAFile() : error;
  }
  if (fd === undefined) return undefined;
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) throw notAFile();
    if (stats.size > MAX_FILE_BYTES) throw fileTooLarge(path);
    return readFileSync(fd);
  } finally {
    closeSync(fd);
  }
}

export function fileTooLarge(source: string): MirrorError {
  return new MirrorError(
    "ERR_LIMIT",
    `${source} is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB.`,
  );
}

/** Gives undefined for a missing file, and throws for a damaged one. */
export function readJson(path: string): unknown {
  const bytes = readBytes(path);
  return bytes && parseJson(bytes, path);
}

/** Runs a read, giving undefined if the file is damaged. Failures of the disk itself still throw. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof MirrorError) return undefined;
    throw error;
  }
}

/** Gives undefined for a missing or damaged file. */
export function readIntactJson(path: string): unknown {
  return unlessDamaged(() => readJson(path));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const SLICE_ROWS = 200;

/** The bytes of a mirror file. A long array goes slice by slice, so that it is never one huge string. */
export function serialise(value: unknown): Buffer {
  if (!Array.isArray(value) || value.length <= SLICE_ROWS) {
    return Buffer.from(`${JSON.stringify(value, null, 2)}\n`);
  }
  const chunks: Buffer[] = [];
  for (let at = 0; at < value.length; at += SLICE_ROWS) {
    const rows = JSON.stringify(value.slice(at, at + SLICE_ROWS), null, 2).slice(1, -2);
    chunks.push(Buffer.from(`${at === 0 ? "[" : ","}${rows}`));
  }
  return Buffer.concat([...chunks, Buffer.from("\n]\n")]);
}
