import { hash } from "node:crypto";
import { LedgerLimitError, RequestConflictError } from "./errors.js";
import { toFailure, type Failure } from "./failure.js";
import { capture, type Captured, type JsonRules } from "./json.js";

export const STATES = ["ACCEPTED", "RUNNING", "SUCCEEDED", "FAILED", "UNKNOWN"] as const;
export type RequestState = (typeof STATES)[number];

/** What stays the same through a request's life. */
export interface Identity {
  id: string;
  /** The payload's SHA-256. Empty if a repair could not recover it, and then any payload matches. */
  fingerprint: string;
  /** Milliseconds since 1970. */
  createdAt: number;
}

export type LedgerRecord = Identity & {
  /** When it entered this state, in milliseconds since 1970. */
  updatedAt: number;
} & (
    | { state: "ACCEPTED" | "RUNNING"; result?: undefined; error?: undefined; reason?: undefined }
    | { state: "SUCCEEDED"; result: unknown; error?: undefined; reason?: undefined }
    | { state: "FAILED"; result?: undefined; error: Failure; reason?: undefined }
    | { state: "UNKNOWN"; result?: undefined; error?: undefined; reason: string }
  );

/** What became of a request whose outcome was unknown. */
export type Settlement = { result: unknown } | { error: unknown } | { notExecuted: true };

/** A state, with the JSON member that goes with it. Encoded at once, so later mutation cannot reach it. */
export interface Transition {
  state: RequestState;
  member: string;
}

export const MAX_ID_BYTES = 1024;
export const MAX_RESULT_BYTES = 1 << 20;
const RESULT: JsonRules = { name: "result", maxBytes: MAX_RESULT_BYTES, sortKeys: false };
const PAYLOAD: JsonRules = { name: "payload", maxBytes: 16 << 20, sortKeys: true };

export const ACCEPTED: Transition = { state: "ACCEPTED", member: "" };
export const RUNNING: Transition = { state: "RUNNING", member: "" };
export const INTERRUPTED = "The ledger's writer stopped while the request was running.";

export function succeeded({ json }: Captured): Transition {
  return { state: "SUCCEEDED", member: json && `,"result":${json}` };
}

export function failed(failure: Failure): Transition {
  return { state: "FAILED", member: `,"error":${JSON.stringify(failure)}` };
}

/** `source` names the function that took or gave the settlement, for the error. */
export function transitionFor(settlement: unknown, source: string): Transition {
  const given: Record<string, unknown> = { ...(settlement as object) };
  const keys = Object.keys(given);
  // `{ result: undefined }` alone settles a request whose handler returns nothing.
  const [key, ...others] = keys.length === 1 ? keys : keys.filter((each) => given[each] !== undefined);
  if (others.length === 0) {
    if (key === "result") return succeeded(captureResult(given.result));
    if (key === "error" && given.error !== undefined) return failed(toFailure(given.error));
    if (key === "notExecuted" && given.notExecuted === true) return ACCEPTED;
  }
  throw new TypeError(
    `${source} needs either { result } or { error } or { notExecuted: true }, not { ${keys.slice(0, 5).join(", ")} }.`,
  );
}

export function unknown(reason: unknown): Transition {
  return { state: "UNKNOWN", member: `,"reason":${JSON.stringify(toFailure(reason).message)}` };
}

const AFTER_ID = Object.fromEntries(
  STATES.map((state) => [state, `,"state":"${state}","updatedAt":`]),
) as Record<RequestState, string>;

/** Printing a number this large is slow, and a busy ledger prints the same one many times. */
let printed = { time: 0, text: "0" };

function printTime(time: number): string {
  if (time !== printed.time) printed = { time, text: String(time) };
  return printed.text;
}

/** Most ids need no escapes, and testing for that is quicker than `JSON.stringify`. */
export function printId(id: string): string {
  return /^[\w.:/-]*$/.test(id) ? `"${id}"` : JSON.stringify(id);
}

/** Writes one request's records: their JSON, without the opening brace. */
export class RecordEncoder {
  readonly #before: string;
  readonly #after: string;

  // The log's scanner relies on the order of these members.
  constructor({ id, fingerprint, createdAt }: Identity) {
    this.#before = `"id":${printId(id)}`;
    this.#after = `,"createdAt":${printTime(createdAt)},"fingerprint":"${fingerprint}"`;
  }

  body({ state, member }: Transition, now: number): string {
    return `${this.#before}${AFTER_ID[state]}${printTime(now)}${this.#after}${member}}`;
  }
}

export function parseBody(body: string): LedgerRecord {
  return JSON.parse(`{${body}`) as LedgerRecord;
}

export function checkId(id: string): void {
  if (typeof id !== "string" || id === "") throw new TypeError("A request id must be a non-empty string.");
  if (id.length * 3 > MAX_ID_BYTES && Buffer.byteLength(id) > MAX_ID_BYTES) {
    throw new LedgerLimitError(`The request id is over the limit of ${MAX_ID_BYTES} bytes.`, {
      hint: "Use a hash of it.",
    });
  }
}

export function captureResult(result: unknown): Captured {
  return capture(result, RESULT);
}

/** A copy of the payload, and a fingerprint that the order of its keys does not affect. */
export function capturePayload(payload: unknown): { value: unknown; fingerprint: string } {
  const { value, json } = capture(payload, PAYLOAD);
  return { value, fingerprint: hash("sha256", json, "base64url") };
}

export function checkFingerprint(
  known: Pick<Identity, "fingerprint">,
  id: string,
  fingerprint: string,
): void {
  if (known.fingerprint !== fingerprint && known.fingerprint !== "") throw new RequestConflictError(id);
}
