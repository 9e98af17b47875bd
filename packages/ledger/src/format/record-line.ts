import { FORGOTTEN_ENDING, STATES, type LedgerRecord } from "../record.js";
import { BODY, parseLine } from "./line.js";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const AFTER_ID_LENGTH = STATES.map((state) => `","state":"${state}","updatedAt":`.length);
const STATE_INITIAL = '","state":"'.length;
const STATE_BY_INITIAL = new Int8Array(256).fill(-1);
for (const [index, state] of STATES.entries()) STATE_BY_INITIAL[state.charCodeAt(0)] = index;
const ACCEPTED = STATES.indexOf("ACCEPTED");

/** Where the id's JSON text starts in a record line. */
export const ID = BODY + '"id":"'.length;

/** What the index needs of a record line. One object is reused for line after line. */
export class RecordHead {
  /** Of the id's JSON text, with its closing quote. */
  idLength = 0;
  /** A position in `STATES`. */
  state = 0;
  updatedAt = 0;
  /** Whether the line takes its request out of the ledger. */
  forgotten = false;

  /** Reads the front of an intact line by position, without parsing it. False if it is no record. */
  read(bytes: Buffer, start: number, end: number): boolean {
    if (bytes[start + ID - 2] !== COLON || bytes[start + ID - 1] !== QUOTE) return false;
    let at = start + ID;
    while (at < end && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
    this.idLength = at + 1 - start - ID;
    this.state = STATE_BY_INITIAL[bytes[at + STATE_INITIAL] ?? 0] ?? -1;
    at += AFTER_ID_LENGTH[this.state] ?? 0;
    if (this.state === -1 || bytes[at - 1] !== COLON) return false;
    let time = 0;
    for (; at < end && bytes[at] !== COMMA; at++) {
      const digit = (bytes[at] ?? 0) - 0x30;
      if (digit < 0 || digit > 9) return false;
      time = time * 10 + digit;
    }
    this.updatedAt = time;
    this.forgotten =
      this.state === ACCEPTED &&
      bytes.toString("latin1", end - FORGOTTEN_ENDING.length, end) === FORGOTTEN_ENDING;
    return at < end;
  }
}

/** The record on a line, or undefined if the line is damaged or lacks what its state requires. */
export function parseRecord(bytes: Buffer, start: number, end: number): LedgerRecord | undefined {
  const line = parseLine(bytes, start, end);
  if (typeof line?.id !== "string" || typeof line.fingerprint !== "string") return undefined;
  const complete =
    Number.isSafeInteger(line.createdAt) &&
    Number.isSafeInteger(line.updatedAt) &&
    /^[\w-]*$/.test(line.fingerprint) &&
    (line.state === "ACCEPTED" ||
      line.state === "RUNNING" ||
      line.state === "SUCCEEDED" ||
      (line.state === "FAILED" && typeof line.error === "object" && line.error !== null) ||
      (line.state === "UNKNOWN" && typeof line.reason === "string"));
  return complete ? (line as unknown as LedgerRecord) : undefined;
}
