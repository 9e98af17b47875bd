import { describe, expect, it } from "vitest";

/** Stands in a table for a value that the forge may add one day. */
export const NEW_VALUE = "a_new_value";

/**
 * Declares a test for each value of one field. Each of the `rows` is a meaning, followed by the values that have
 * it. `meaningOf` asks the model. `allowed` are the values in the forge's schema, which the rows must all have.
 */
export function valueTable(name, meaningOf, rows, allowed) {
  const cases = rows.flatMap(([meaning, ...values]) => values.map((value) => [value, meaning]));
  describe(name, () => {
    it.each(cases)("%j means %j", (value, meaning) => expect(meaningOf(value)).toEqual(meaning));
    if (!allowed) return;
    it("has every value of the schema", () => {
      expect(allowed).not.toEqual([]);
      expect(allowed.filter((value) => !cases.some(([each]) => each === value))).toEqual([]);
    });
  });
}

/** Declares that the model is the same whichever of their values these fields have. `read` takes the fields. */
export function meaningless(name, read, valuesByField) {
  const cases = Object.entries(valuesByField).flatMap(([field, values]) =>
    values.map((value) => [field, value]),
  );
  if (cases.length === 0) return;
  describe(name, () => {
    it.each(cases)("%s of %j changes nothing", (field, value) =>
      expect(read({ [field]: value })).toEqual(read({})),
    );
  });
}
