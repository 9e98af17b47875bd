/**
 * Works out whether damage can have removed a request without trace. Each commit states its own offset in the
 * file as it was written, so the bytes that are missing before it can be counted, even if the file was edited.
 */
import type { TimeSpan } from "../errors.js";
import { FULL_BYTES, type Commit } from "../format/batch.js";
import { hasOneChangedByte, recoverIds } from "../format/damaged-line.js";
import { BODY, MAX_LINE_BYTES } from "../format/line.js";
import { RecordEncoder, RUNNING, type LedgerRecord } from "../record.js";
import type { RecordIndex } from "./record-index.js";

/** The shortest line that a request can have, with its newline and without its id. */
const MIN_RECORD_BYTES =
  BODY + new RecordEncoder({ id: "", fingerprint: "x".repeat(43), createdAt: 0 }).body(RUNNING, 0).length + 1;

/** Damaged bytes between two intact lines. */
interface Damage {
  start: number;
  end: number;
  span: TimeSpan;
}

/** The lines between two intact commits, where some bytes are missing or damaged. */
interface Gap {
  missingBytes: number;
  damage: Damage[];
  /** Lines that were copied over others fill the bytes of those, but have the wrong times. */
  outOfOrder?: boolean;
  span: TimeSpan;
}

/** Is told of a file's lines in order. */
export class LossDetector {
  readonly #gaps: Gap[] = [];
  #gap: Gap = { missingBytes: 0, damage: [], span: { from: 0, to: Infinity } };
  #openDamage: Damage | undefined;
  /** Spans that end at the time of the next intact record. */
  #openSpans: TimeSpan[] = [];
  /** The offset that the next line had when it was written, if nothing is missing before it. */
  #expectedOffset = 0;
  #latestCreatedAt = 0;
  #sawEndOfBase = false;
  #timesAreOrdered = true;

  /** `length` includes the newline. */
  noteIntact(length: number, record?: LedgerRecord): void {
    this.#expectedOffset += length;
    this.#openDamage = undefined;
    if (!record) return;
    if (record.updatedAt < this.#latestCreatedAt) {
      this.#gap.outOfOrder = true;
      this.#timesAreOrdered = false;
    }
    this.#latestCreatedAt = Math.max(this.#latestCreatedAt, record.createdAt);
    for (const span of this.#openSpans.splice(0)) span.to = record.updatedAt;
  }

  noteCommit(length: number, { from, to }: Commit): void {
    // Every batch of the base but the last is full.
    this.#sawEndOfBase ||= to - from < FULL_BYTES;
    this.#endGap(to - this.#expectedOffset);
    this.#expectedOffset = to;
    this.noteIntact(length);
  }

  noteDamaged(start: number, end: number): void {
    if (!this.#openDamage) {
      this.#openDamage = { start, end, span: { from: this.#latestCreatedAt, to: Infinity } };
      this.#gap.damage.push(this.#openDamage);
      this.#openSpans.push(this.#openDamage.span);
    }
    this.#openDamage.end = end;
  }

  /** Call this after the last line. Gives the span in which any vanished request was first made. */
  finish(index: RecordIndex, now: number): TimeSpan | undefined {
    const cutShort = this.#sawEndOfBase ? [] : [{ from: this.#latestCreatedAt, to: now }];
    this.#endGap(undefined);
    const spans = [...this.#gaps.flatMap((gap) => spansInDoubt(gap, index)), ...cutShort];
    if (spans.length === 0) return undefined;
    if (!this.#timesAreOrdered) return { from: 0, to: Math.max(now, this.#latestCreatedAt) };
    const times = spans.flatMap(({ from, to }) => [from, to === Infinity ? now : to]).sort((a, b) => a - b);
    return { from: times[0] ?? 0, to: times.at(-1) ?? now };
  }

  #endGap(counted: number | undefined): void {
    const gap = this.#gap;
    // After the last commit, or where lines were added, the damage itself is the only measure.
    gap.missingBytes = counted === undefined || counted < 0 ? sum(gap.damage.map(sizeOf)) : counted;
    if (gap.missingBytes > 0 || gap.damage.length > 0) {
      this.#gaps.push(gap);
      this.#openSpans.push(gap.span);
    }
    this.#gap = { missingBytes: 0, damage: [], span: { from: this.#latestCreatedAt, to: Infinity } };
  }
}

const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);
const sizeOf = ({ start, end }: Damage): number => end - start + 1;

function spansInDoubt({ missingBytes, damage, outOfOrder, span }: Gap, index: RecordIndex): TimeSpan[] {
  if (outOfOrder && damage.length > 0) return [span];
  if (missingBytes - sum(damage.map((each) => explainedBytes(each, index))) < MIN_RECORD_BYTES) return [];
  // If more is missing than was damaged, lines were removed, and that can have been anywhere in the gap.
  return missingBytes > sum(damage.map(sizeOf)) ? [span] : damage.map((each) => each.span);
}

/** How many of these bytes certainly belonged to requests that are known. */
function explainedBytes(damage: Damage, index: RecordIndex): number {
  if (sizeOf(damage) > MAX_LINE_BYTES + 1) return 0;
  const { start, end } = damage;
  const slice = (from: number, to: number): Buffer => index.file.slice(Math.max(from, 0), to - from);
  const bytes = slice(start, end);
  // A line's first or last byte may have become a newline.
  if ([bytes, slice(start - 1, end), slice(start, end + 1)].some(hasOneChangedByte)) return sizeOf(damage);
  // An id may itself be damaged, so it counts only if an intact line has it too.
  const known = [...new Set(recoverIds(bytes))].filter((id) => index.get(id, -Infinity));
  return Math.min(sizeOf(damage), sum(known.map((id) => MIN_RECORD_BYTES + id.length)));
}
