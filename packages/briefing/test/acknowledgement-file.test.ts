import fc from "fast-check";
import { expect, test } from "vitest";
import { fingerprintOf } from "../src/activity/seen.js";
import { formatAcknowledgement, parseAcknowledgement } from "../src/brief/acknowledgement-file.js";

const HEAD = { version: 1, acknowledged_at: "2026-03-02T09:00:00Z", synced_ms: 1, listed: true, floor_ms: 2 };
const login = fc.constantFrom("ann", "名", ',\n"issue/1":', "a\u2028b");
const participants = fc.array(fc.tuple(login, fc.nat(3), fc.nat(3)), { maxLength: 2 });
const seen = fc.tuple(fc.constantFrom("open", "closed"), fc.nat(3), fc.nat(1), fc.option(participants));
const KEYS = ["issue/1", "issue/11", "pull/1", "pull/3000000"];
const items = fc.dictionary(fc.constantFrom(...KEYS), fc.option(seen), { noNullPrototype: true });
const parse = (text) => parseAcknowledgement(Buffer.from(text));

test("the file is plain JSON, and gives the same items line by line as whole", () => {
  fc.assert(
    fc.property(items, (items) => {
      const text = formatAcknowledgement({ ...HEAD, items });
      expect(JSON.parse(text)).toMatchObject({ ...HEAD, items });
      const value = JSON.parse(text);
      for (const saved of [text, JSON.stringify(value), JSON.stringify(value, null, 2)]) {
        const read = parse(saved);
        // So many searches pass the point at which all items are parsed.
        for (let round = 0; round < 30; round++)
          expect(KEYS.map(read.find)).toEqual(KEYS.map((key) => items[key]));
        expect(read.items).toEqual(items);
      }
      const known = Object.entries(items).filter(([, each]) => each?.[3]);
      const { fingerprints, mayLackConversations } = parse(text);
      expect(fingerprints).toEqual(new Set(known.map(([key, each]) => fingerprintOf(key, each))));
      expect(mayLackConversations).toBe(Object.values(items).some((each) => each?.[3] === null));
    }),
    { seed: 7, numRuns: 50 },
  );
});

test("an edit to the items outdates the fingerprints, and a file that is cut off is refused", () => {
  const text = formatAcknowledgement({ ...HEAD, items: { "issue/1": ["open", 5, 0, []] } });
  const edited = parse(text.replace('"open",5', '"open",4'));
  expect(edited.fingerprints.size).toBe(0);
  expect(edited.find("issue/1")).toEqual(["open", 4, 0, []]);
  for (let length = 0; length < text.trimEnd().length; length++)
    expect(parse(text.slice(0, length))).toBeUndefined();
  expect(parse(text.replace('"version":1', '"version":2'))).toBeUndefined();
});
