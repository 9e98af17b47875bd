// Lists of ten thousand rows take several times their size once parsed, so they are handled row by row.
import { notJson, readBytes, scanBrackets, unlessDamaged } from "./json.js";

/** Cuts a JSON array of objects into its rows, without parsing or copying them. */
export function splitRows(bytes: Buffer, source: string): Buffer[] {
  const rows: Buffer[] = [];
  let end = 0;
  function expectUpTo(at: number, pattern: RegExp): void {
    if (!pattern.test(bytes.toString("utf8", end, at))) throw notJson(source);
  }
  scanBrackets(bytes, source, (start, after) => {
    expectUpTo(start, rows.length === 0 ? /^\s*\[\s*$/ : /^\s*,\s*$/);
    rows.push(bytes.subarray(start, after));
    end = after;
  });
  expectUpTo(bytes.length, rows.length === 0 ? /^\s*\[\s*]\s*$/ : /^\s*]\s*$/);
  return rows;
}

/** Gives what `read` makes of a list file's rows, or undefined if the file is missing or damaged. */
export function readRows<T>(path: string, read: (rows: Buffer[]) => T): T | undefined {
  return unlessDamaged(() => {
    const bytes = readBytes(path);
    return bytes && read(splitRows(bytes, path));
  });
}
