import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { codeOf, MirrorError, unlessMissing } from "./errors.js";

export type Fields = Record<string, unknown>;

/** Gives a bundle's parsed file, or undefined if it is missing, damaged or unavailable. */
export type ReadFile = (file: string) => unknown;

/** Just below the longest string that Node can hold. */
export const MAX_FILE_BYTES = 500 * 2 ** 20;
const MAX_DEPTH = 100;
/** However deeply so few bytes nest, parsing them exhausts nothing, and the value is quicker to check than they are. */
const HARMLESS_BYTES = 2 ** 20;
const decoder = new TextDecoder("utf-8", { fatal: true });

/**
 * Refuses a nest that is too deep, from its bytes, because parsing it is what would exhaust memory.
 * `onChild` is told where each array or object lies that is directly within the outermost one.
 */
export function scanBrackets(
  bytes: Uint8Array,
  source: string,
  onChild?: (start: number, end: number) => void,
): void {
  let [depth, start] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === 0x22) {
      for (at++; at < bytes.length && bytes[at] !== 0x22; at++) if (bytes[at] === 0x5c) at++;
    } else if (byte === 0x5b || byte === 0x7b) {
      if (++depth === 2) start = at;
      if (depth > MAX_DEPTH) {
        throw new MirrorError("ERR_LIMIT", `${source} nests deeper than the limit of ${MAX_DEPTH} levels.`);
      }
    } else if ((byte === 0x5d || byte === 0x7d) && depth-- === 2) onChild?.(start, at + 1);
  }
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((inner) => nestsDeeper(inner, levels - 1));
  for (const name in value) if (nestsDeeper((value as Fields)[name], levels - 1)) return true;
  return false;
}

export function notJson(source: string): MirrorError {
  return new MirrorError("ERR_BAD_JSON", `${source} is not valid JSON in UTF-8.`);
}

/** Parses a file or a response. `source` names it in errors, which never quote the content. */
export function parseJson(bytes: Uint8Array, source: string): unknown {
  const isSmall = bytes.length <= HARMLESS_BYTES;
  if (!isSmall) scanBrackets(bytes, source);
  let value: unknown;
  try {
    value = JSON.parse(decoder.decode(bytes));
  } catch {
    scanBrackets(bytes, source);
    throw notJson(source);
  }
  if (isSmall && nestsDeeper(value, MAX_DEPTH)) scanBrackets(bytes, source);
  return value;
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
    // This spares the second look at the file's size that `readFileSync` would take.
    const bytes = Buffer.allocUnsafe(stats.size);
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, 0));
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
