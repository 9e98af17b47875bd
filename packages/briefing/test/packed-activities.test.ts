import fc from "fast-check";
import { expect, test } from "vitest";
import { packActivities, unpacker } from "../src/cache/packed-activities.js";

const [text, ms, flag] = [fc.string({ maxLength: 2 }), fc.maxSafeNat(), fc.constant(true)];
const texts = fc.array(text, { maxLength: 3 });
const always = {
  ...{ kind: text, number: ms, state: text, author: fc.option(text), details: text },
  ...{ createdMs: ms, updatedMs: ms, activeMs: ms, fingerprint: ms },
  participants: fc.array(fc.tuple(text, text, ms, ms, text), { maxLength: 3 }),
  involved: fc.array(fc.tuple(text, fc.integer()), { maxLength: 3 }).map((pairs) => pairs.flat()),
};
const sometimes = {
  ...{
    closedMs: ms,
    unreviewedMs: ms,
    role: text,
    maintainers: texts,
    asked: always.involved,
    unknown: texts,
  },
  ...{ draft: flag, conversationUnknown: flag, maybeAnswered: flag, hasVotes: flag },
  reopened: fc.record({ at: ms, file: text }),
};
const activity = fc.record({ ...always, ...sometimes }, { requiredKeys: Object.keys(always) });

test("activities come out of the cache as they went in, in any order", () => {
  fc.assert(
    fc.property(fc.array(activity, { maxLength: 4 }), (activities) => {
      const unpack = unpacker(packActivities(activities));
      expect([...activities.keys()].reverse().map(unpack)).toEqual(activities.toReversed());
    }),
    { seed: 7 },
  );
});
