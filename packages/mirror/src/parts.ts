// A forge package reports how each file of a bundle went. What a failure costs is decided in `plan/gaps.ts`.
import { codeOf, MirrorError } from "@x/format";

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

/** For a part that this server or login never gives. Only the weekly pass asks for it again. */
export function unsupported(reason: string, cause?: unknown): MirrorError {
  return new MirrorError("ERR_UNSUPPORTED", reason, { cause });
}

/** A failure that came after some of a file had arrived. The mirror adds `content` to what it has, and marks a gap. */
export class IncompletePart extends Error {
  override readonly name = "IncompletePart";
  readonly content: unknown;
  /** These three are the cause's, so that the failure counts as what it was. */
  readonly code: string | undefined;
  readonly status: unknown;
  readonly transient: boolean;

  constructor(failure: Error, content: unknown) {
    const cause = failure instanceof IncompletePart ? (failure.cause as Error) : failure;
    super(cause.message, { cause });
    this.content = content;
    this.code = codeOf(cause);
    this.status = "status" in cause ? cause.status : undefined;
    this.transient = isTransient(cause);
  }
}

/** Waits for one file, and gives its content or its Error. */
export async function settlePart<T>(part: Promise<T>): Promise<T | Error> {
  return (await settleParts({ part })).part;
}

/** Filters or reshapes a list. The rows of an `IncompletePart` get the same treatment, since they are stored too. */
export async function mapRows<Row>(
  list: Promise<unknown[]>,
  map: (rows: unknown[]) => Row[],
): Promise<Row[]> {
  return list.then(map, (error: unknown) => {
    throw error instanceof IncompletePart
      ? new IncompletePart(error, map(error.content as unknown[]))
      : error;
  });
}
