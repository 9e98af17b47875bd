/** The rules of a request's states. Every store asks here before it changes a record. */
import { LedgerStateError, quote, RequestConflictError } from "./errors.js";
import type { LedgerRecord, RequestState } from "./record.js";

/** All that the rules need to know of a record. */
type Standing = Pick<LedgerRecord, "id" | "state" | "fingerprint">;

/** The states that each kind of change may start from. */
const ALLOWED_FROM = {
  start: ["ACCEPTED"],
  end: ["RUNNING"],
  // If somebody has declared the request not executed since, its handler knows better.
  endLate: ["UNKNOWN", "ACCEPTED"],
  settle: ["UNKNOWN"],
  forget: ["ACCEPTED", "SUCCEEDED", "FAILED"],
} satisfies Record<string, RequestState[]>;

export type Change = keyof typeof ALLOWED_FROM;

/** The states that give every repeat the same outcome, and that `ttlMs` expires. */
export const FINISHED: readonly RequestState[] = ["SUCCEEDED", "FAILED"];

export function allows(change: Change, state: RequestState): boolean {
  return (ALLOWED_FROM[change] as RequestState[]).includes(state);
}

export function checkChange(
  change: Exclude<Change, "forget">,
  id: string,
  record: Standing | undefined,
  to: RequestState,
): asserts record {
  if (record && allows(change, record.state)) return;
  const [actual, needed] = [record?.state ?? "not recorded", ALLOWED_FROM[change].join(" or ")];
  throw new LedgerStateError(
    `Request ${quote(id)} is ${actual}, but must be ${needed} for this change to ${to}.`,
  );
}

export function checkForgettable({ id, state }: Standing): void {
  if (allows("forget", state)) return;
  throw new LedgerStateError(`Request ${quote(id)} is ${state}, so forgetting it could let it run twice.`, {
    hint: state === "RUNNING" ? "Wait for its outcome." : "Find out what happened, and reconcile it first.",
  });
}

export function checkFingerprint(known: Standing, fingerprint: string): void {
  if (known.fingerprint !== fingerprint && known.fingerprint !== "") throw new RequestConflictError(known.id);
}

/** Whether a call with this fingerprint may start the request. Throws if its id has another payload. */
export function mayStart(record: Standing | undefined, fingerprint: string): boolean {
  if (!record) return true;
  checkFingerprint(record, fingerprint);
  return allows("start", record.state);
}
