import { randomBytes } from "node:crypto";
import { printable } from "@x/format";
import { RunnerError } from "../errors.js";

export type RunKind = "sync" | "publish";

const MAX_LENGTH = 200;
const GENERATED = /^(sync|publish)-\d{8}T\d{6}Z-[\da-f]{8}$/;
const LATER_ATTEMPT = / \(attempt \d+\)$/;

export function newId(kind: RunKind, now: number): string {
  const time = new Date(now).toISOString().replace(/[-:]|\.\d+/g, "");
  return `${kind}-${time}-${randomBytes(4).toString("hex")}`;
}

/** The ledger keeps no payload, so the id tells the kind. Only a sync can have an id of the caller's. */
export function kindOf(id: string): RunKind {
  return GENERATED.exec(id)?.[1] === "publish" ? "publish" : "sync";
}

export function attemptId(requestId: string, attempt: number): string {
  return attempt === 1 ? requestId : `${requestId} (attempt ${attempt})`;
}

export function requestIdOf(id: string): string {
  return id.replace(LATER_ATTEMPT, "");
}

export function checkRequestId(id: string): string {
  const plain = id !== "" && id.length <= MAX_LENGTH && printable(id) === id;
  if (plain && !LATER_ATTEMPT.test(id) && kindOf(id) === "sync") return id;
  throw new RunnerError(
    "ERR_BAD_ARGUMENT",
    plain
      ? "That request id has a form that is kept for publishes and for later attempts."
      : `A request id must be one line of 1 to ${MAX_LENGTH} characters, with no space at either end.`,
    { hint: "Give the scheduler's name for this run, such as nightly-1042." },
  );
}
