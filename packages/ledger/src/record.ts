import { hash } from "node:crypto";
import { LedgerLimitError } from "./errors.js";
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
  /** What `run` was given for whoever must settle the request. Only while it is RUNNING or UNKNOWN. */
  note?: unknown;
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

/** A state, with what goes with it. Encoded at once, so later mutation cannot reach it. */
export interface Transition {
  state: RequestState;
  /** The JSON of the result, the error or the reason. Empty if there is none. */
  json: string;
}

export const MAX_ID_BYTES = 1024;
export const MAX_RESULT_BYTES = 1 << 20;
const RESULT: JsonRules = { name: "result", maxBytes: MAX_RESULT_BYTES, sortKeys: false };
const PAYLOAD: JsonRules = { name: "payload", maxBytes: 16 << 20, sortKeys: true };
const NOTE: JsonRules = { name: "note", maxBytes: 1024, sortKeys: false };

export const ACCEPTED: Transition = { state: "ACCEPTED", json: "" };
export const RUNNING: Transition = { state: "RUNNING", json: "" };
export const INTERRUPTED = "The ledger's writer stopped while the request was running.";

export function succeeded({ json }: Captured): Transition {
  return { state: "SUCCEEDED", json };
}

export function failed(failure: Failure): Transition {
  return { state: "FAILED", json: JSON.stringify(failure) };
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
  return { state: "UNKNOWN", json: JSON.stringify(toFailure(reason).message) };
}

/** The transition that led to a record. */
export function transitionOf(record: LedgerRecord): Transition {
  const value = record.state === "SUCCEEDED" ? record.result : (record.error ?? record.reason);
  return { state: record.state, json: value === undefined ? "" : JSON.stringify(value) };
}

export function recordOf(identity: Identity, transition: Transition, updatedAt: number): LedgerRecord {
  return parseBody(new RecordEncoder(identity).body(transition, updatedAt));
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
  readonly #noteAndEnd: string;

  // The log's scanner relies on the order of these members.
  constructor({ id, fingerprint, createdAt, note }: Identity) {
    this.#before = `"id":${printId(id)}`;
    this.#after = `,"createdAt":${printTime(createdAt)},"fingerprint":"${fingerprint}"`;
    this.#noteAndEnd = note === undefined ? "}" : `,"note":${JSON.stringify(note)}}`;
  }

  body({ state, json }: Transition, now: number): string {
    const head = this.#before + AFTER_ID[state] + printTime(now) + this.#after;
    if (state === "SUCCEEDED" && json !== "") return `${head},"result":${json}}`;
    if (state === "RUNNING") return head + this.#noteAndEnd;
    if (state === "UNKNOWN") return `${head},"reason":${json}${this.#noteAndEnd}`;
    return state === "FAILED" ? `${head},"error":${json}}` : `${head}}`;
  }
}

/** No other record ends like this, since a result or a note has its own closing brace before the last. */
export const FORGOTTEN_ENDING = ',"forgotten":true}';

/** To a reader that does not know the mark, this is a request that may run with any payload, as is right. */
export function forgottenBody(id: string, now: number): string {
  const body = new RecordEncoder({ id, fingerprint: "", createdAt: now }).body(ACCEPTED, now);
  return body.slice(0, -1) + FORGOTTEN_ENDING;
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

export function checkState(state: RequestState | undefined): void {
  if (state !== undefined && !STATES.includes(state))
    throw new RangeError(`state must be one of ${STATES.join(", ")}.`);
}

export function captureNote(note: unknown): unknown {
  return note === undefined ? undefined : capture(note, NOTE).value;
}

export function captureResult(result: unknown): Captured {
  return capture(result, RESULT);
}

/** A copy of the payload, and a fingerprint that the order of its keys does not affect. */
export function capturePayload(payload: unknown): { value: unknown; fingerprint: string } {
  const { value, json } = capture(payload, PAYLOAD);
  return { value, fingerprint: hash("sha256", json, "base64url") };
}
