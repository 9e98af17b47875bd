// Checks that a forge package makes of an answer before it believes it.
import { isRecord, MirrorError } from "@x/format";
import type { Listed, Page } from "./forge.js";

function misshapen(source: string, expected: string): MirrorError {
  return new MirrorError("ERR_BAD_RESPONSE", `${source} did not answer with ${expected}.`, {
    hint: "Check --api-url, and any proxy in front of the forge.",
  });
}

/** Requires the array that a paged endpoint answers with. */
export function expectRows(body: unknown, source: string): unknown[] {
  if (Array.isArray(body)) return body;
  throw misshapen(source, "a list");
}

/** Requires an object that has the field `key`. If that field is a list, none of its rows may be blank. */
export function expectObject(body: unknown, source: string, key = "id"): Record<string, unknown> {
  if (!isRecord(body) || body[key] === undefined) throw misshapen(source, `an object that has "${key}"`);
  if (Array.isArray(body[key]) && !body[key].every(isRecord)) throw blankRow(source);
  return body;
}

/** Some servers send null in place of a row that they fail to load. */
export function blankRow(source: string): MirrorError {
  return new MirrorError("ERR_BAD_RESPONSE", `${source} has a blank row, which the server failed to load.`);
}

/** The `gap` of a listing's page, if any of its rows is blank. */
export function gapAmong(rows: readonly unknown[]): Page["gap"] {
  return rows.every(isRecord) ? undefined : blankRow("The list").message;
}

/** Reads a page of a listing. A blank row must not stop the others, so it only makes a gap. */
export function itemsOf(
  rows: readonly unknown[],
  describe: (row: unknown) => Listed,
): { items: Listed[]; gap: Page["gap"] } {
  return { items: rows.filter(isRecord).map(describe), gap: gapAmong(rows) };
}

/** Gives `rows`, or an Error in their place if there are none although the forge counts some. */
export function unlessContradicted<T>(rows: T, count: unknown): T | Error {
  if (!Array.isArray(rows) || rows.length > 0 || typeof count !== "number" || count <= 0) return rows;
  return new MirrorError("ERR_CONTRADICTED", `The forge counts ${count}, but sent an empty list.`);
}

/** Gives `rows`, or an Error in their place if there are none although `stored` has a row that nobody can delete. */
export function unlessHistoryIsLost<T>(
  rows: T,
  stored: () => unknown,
  isLasting: (row: Record<string, unknown>) => boolean = () => true,
): T | Error {
  const earlier = Array.isArray(rows) && rows.length === 0 ? stored() : undefined;
  if (!Array.isArray(earlier) || !earlier.filter(isRecord).some(isLasting)) return rows;
  return new MirrorError(
    "ERR_CONTRADICTED",
    "The forge sent an empty list, although its history cannot be deleted.",
  );
}
