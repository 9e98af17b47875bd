import { expect, test } from "vitest";
import { parseAcknowledgement } from "../src/read/acknowledgement-file.js";

const parse = (text) => parseAcknowledgement(Buffer.from(text));

test("a file that is cut off, or is of a newer version, is refused", () => {
  const head = {
    version: 1,
    acknowledged_at: "2026-03-02T09:00:00Z",
    synced_ms: 1,
    listed: true,
    floor_ms: 2,
  };
  const whole = { ...head, items: { "issue/1": ["open", 5, 0, []], "issue/2": null } };
  const text = JSON.stringify(whole);
  expect(parse(text)).toEqual(whole);
  for (let length = 0; length < text.length; length++) expect(parse(text.slice(0, length))).toBeUndefined();
  expect(parse(JSON.stringify({ ...whole, version: 2 }))).toBeUndefined();
});
