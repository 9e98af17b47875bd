import { inspect } from "node:util";

export function invalidOption(name: string, expected: string, value: unknown): TypeError {
  const error = new TypeError(`"${name}" must be ${expected}, but is ${inspect(value)}.`);
  return Object.assign(error, { code: "ERR_INVALID_OPTION" });
}
