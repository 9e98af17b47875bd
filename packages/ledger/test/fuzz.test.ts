import { writeFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { scratch } from "@x/test-kit";
import fc from "fast-check";
import { expect, it } from "vitest";
import { Batch } from "../src/format/batch.js";
import { isIntact } from "../src/format/line.js";
import { ID, parseRecord, RecordHead } from "../src/format/record-line.js";
import { Ledger } from "../src/index.js";
import { STATES } from "../src/record.js";
import { restore } from "./support/disk.js";
import { lineOf, logOf, logText } from "./support/scratch.js";

const text = fc.oneof(
  fc.string({ unit: "binary", minLength: 1 }),
  fc.string({ unit: fc.constantFrom('"', "\\", "\n", "\ud800", '","state":"', '{"crc":"'), minLength: 1 }),
);
const time = fc.maxSafeNat();
const records = fc
  .tuple(text, fc.constantFrom(...STATES), time, time, text)
  .map(([id, state, updatedAt, createdAt, detail]) => ({
    ...{ id, state, updatedAt, createdAt, fingerprint: "f".repeat(43) },
    ...{
      SUCCEEDED: { result: detail },
      FAILED: { error: { name: "Error", message: detail } },
      UNKNOWN: { reason: detail },
    }[state],
  }));

const insertion = fc.oneof(
  fc.uint8Array({ maxLength: 4 }),
  fc.constantFrom("", "\n", '"', "\\", "}", '{"crc":"'),
);
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(8), insertion), { minLength: 1, maxLength: 3 });

function edit(original, edits) {
  return edits.reduce((bytes, [place, removed, added]) => {
    const at = place % (bytes.length + 1);
    return Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);
  }, Buffer.from(original));
}

it("writes any record as specified, and reads by position what JSON.parse does", () => {
  const property = fc.property(records, (record) => {
    const batch = new Batch();
    batch.add(JSON.stringify(record).slice(1));
    const [bytes, [end]] = [batch.commit(0), batch.ends];
    expect(bytes.toString("utf8", 0, end + 1)).toBe(lineOf(record));
    expect(parseRecord(bytes, 0, end)).toEqual(record);
    const head = new RecordHead();
    expect(head.read(bytes, 0, end)).toBe(true);
    const id = JSON.parse(bytes.toString("utf8", ID - 1, ID + head.idLength));
    expect(record).toMatchObject({ id, state: STATES[head.state], updatedAt: head.updatedAt });
  });
  fc.assert(property, { seed: 2, numRuns: 3000 });
});

it("takes no edited line for intact", () => {
  const property = fc.property(records, edits, (record, edits) => {
    const line = Buffer.from(lineOf(record).trimEnd());
    const edited = edit(line, edits);
    expect(isIntact(edited, 0, edited.length)).toBe(edited.equals(line));
  });
  fc.assert(property, { seed: 3, numRuns: 5000 });
});

it("reads nonsense under a right checksum without throwing, or finding an id that is not there", () => {
  const property = fc.property(records, edits, (record, edits) => {
    const body = edit(JSON.stringify(record).slice(1), edits);
    const line = Buffer.concat([Buffer.from(`{"crc":"${crc32(body).toString(16).padStart(8, "0")}",`), body]);
    const head = new RecordHead();
    const parsed = parseRecord(line, 0, line.length);
    if (!head.read(line, 0, line.length)) return;
    expect(ID + head.idLength).toBeLessThan(line.length);
    if (parsed) expect(JSON.parse(line.toString("utf8", ID - 1, ID + head.idLength))).toBe(parsed.id);
  });
  fc.assert(property, { seed: 4, numRuns: 5000 });
});

it("opens an edited log with every record, or refuses; a repair then invents no outcome and admits any loss", async () => {
  const dir = scratch();
  const logs = fc.uniqueArray(records, { selector: ({ id }) => id, minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(logs, edits, async (written, edits) => {
    restore(dir, {});
    writeFileSync(
      logOf(dir),
      edit(logText([{ format: "request-ledger", version: 1 }, ...written], [], []), edits),
    );
    const opened = await Ledger.read(dir).catch(
      (error) => void expect(error.code).toBe("ERR_LEDGER_CORRUPT"),
    );
    if (opened) return void expect(opened.list().map(({ id }) => id)).toEqual(written.map(({ id }) => id));
    const { inDoubt } = await Ledger.repair(dir, { fsync: false, acceptLoss: true, now: () => 0 });
    const kept = (await Ledger.read(dir)).list();
    if (!inDoubt)
      expect(kept.map(({ id }) => id)).toEqual(expect.arrayContaining(written.map(({ id }) => id)));
    const known = kept.filter(({ state }) => state !== "UNKNOWN");
    expect(written).toEqual(expect.arrayContaining(known));
  });
  await fc.assert(property, { seed: 5, numRuns: 400 });
});
