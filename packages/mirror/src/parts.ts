// A forge package reports how each file of a bundle went. What a failure costs is decided in `plan/gaps.ts`.
import { codeOf, MirrorError } from "./errors.js";

/** In place of a file's content: this item has no such file, and a stored one is removed. */
export const ABSENT = Symbol("absent");

const ENDS_RUN = new Set([
  "ERR_RATE_LIMITED",
  "ERR_NO_ACCESS",
  "ERR_OTHER_PROJECT",
  "ERR_WRITE",
  "ERR_LOCK_LOST",
]);

/** Whether an error concerns the whole run, rather than one item or file. */
export function endsRun(error: unknown): boolean {
  return ENDS_RUN.has(codeOf(error) ?? "");
}

/** Whether an error may pass by itself, as a timeout or a 5xx does. */
export function isTransient(error: unknown): boolean {
  const { transient, status } = (error ?? {}) as Record<string, unknown>;
  return transient === true || (typeof status === "number" && status >= 500);
}

/** Waits for every file, and gives each one's content or its Error. An error that ends the run is thrown. */
export async function settleParts<T extends Record<string, unknown>>(
  parts: T,
): Promise<{ [File in keyof T]: Awaited<T[File]> | Error }> {
  const results = await Promise.allSettled(Object.values(parts));
  const values = results.map((result) => {
    if (result.status === "fulfilled") return result.value;
    if (endsRun(result.reason) || !(result.reason instanceof Error)) throw result.reason;
    return result.reason;
  });
  return Object.fromEntries(Object.keys(parts).map((file, at) => [file, values[at]])) as never;
}

/** For a part that the login may not read. `permission` is its name in the forge's settings. */
export function lacksPermission(permission: string, cause?: unknown): MirrorError {
  return new MirrorError("ERR_NO_PERMISSION", `The token lacks the permission "${permission}".`, { cause });
}

/** Gives `rows`, or an Error in their place if there are none although the item counts some. */
export function unlessContradicted<T>(rows: T, count: unknown): T | Error {
  if (!Array.isArray(rows) || rows.length > 0 || typeof count !== "number" || count <= 0) return rows;
  return new MirrorError("ERR_CONTRADICTED", `The forge counts ${count}, but sent an empty list.`);
}
