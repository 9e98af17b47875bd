import fc from "fast-check";
import { expect, it } from "vitest";
import {
  afterGiving,
  audienceOf,
  blankManifest,
  exposureOf,
  mayHold,
  parseClearance,
  reviewClearance,
} from "../src/index.js";

const WIDEST_FIRST = ["public", "partly-public", "private"];
const exposure = (visibility) => ({
  visibility,
  wasPublic: false,
  uncheckedSince: undefined,
  usedLogin: true,
});

it.each([
  [{ visibility: "public" }, undefined, "public"],
  [{ visibility: "private" }, { visibility: "internal" }, "private"],
  [{ visibility: "private" }, { visibility: "public" }, "partly-public"],
  [{ authenticated: false }, undefined, "public"],
  [{ authenticated: true }, undefined, "unknown"],
  [{}, { visibility: "private" }, "private"],
])("a manifest with %j and the project %j mean %s", (fields, project, visibility) => {
  expect(exposureOf({ ...blankManifest("any"), ...fields }, project).visibility).toBe(visibility);
});

it("a destination never gets a project that has narrowed, unless the user has said so since", () => {
  const step = fc.record({ visibility: fc.constantFrom(...WIDEST_FIRST), nowPrivate: fc.boolean() });
  const property = fc.property(fc.array(step), (steps) => {
    let [stored, lastGiven, hasNarrowed, hasEverNarrowed] = [undefined, undefined, false, false];
    for (const { visibility, nowPrivate } of steps) {
      const clearance = reviewClearance(parseClearance(stored), exposure(visibility), nowPrivate);
      hasNarrowed ||=
        lastGiven !== undefined && WIDEST_FIRST.indexOf(visibility) > WIDEST_FIRST.indexOf(lastGiven);
      hasEverNarrowed ||= hasNarrowed;
      hasNarrowed &&= !nowPrivate;
      expect(clearance?.stopped ?? false).toBe(hasNarrowed);
      expect(audienceOf(exposure(visibility), clearance, false).seesRestricted).toBe(
        visibility === "private" && !hasEverNarrowed,
      );
      if (!hasNarrowed) lastGiven = visibility;
      stored = JSON.parse(JSON.stringify(afterGiving(clearance, exposure(visibility))));
    }
  });
  fc.assert(property, { seed: 3 });
});

it("unknown visibility counts as public", () => {
  expect(audienceOf(exposure("unknown"), undefined, false).seesRestricted).toBe(false);
  expect(
    reviewClearance(afterGiving(undefined, exposure("unknown")), exposure("private"), false).stopped,
  ).toBe(true);
});

it.each([
  ['[{"secret": false}, {"secret": null}, {"secret":""}, {"secrets": true}]', false],
  ['[{"secret": false}, {"secret":true}]', true],
  ['[{"secret"\r\n                : "x"}]', true],
])("tells from its bytes whether %j may hold a private place", (json, expected) => {
  expect(mayHold(Buffer.from(json), [{ privacy: "secret", field: "secret" }])).toBe(expected);
});
