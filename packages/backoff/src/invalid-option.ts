export function invalidOption(name: string, expected: string, value: unknown): TypeError {
  const error = new TypeError(`"${name}" must be ${expected}, but is ${describe(value)}.`);
  const hint = "The README of @x/backoff lists the options, and their names in p-retry.";
  return Object.assign(error, { code: "ERR_INVALID_OPTION", hint });
}

/** `others` is what is left of an options object once the known options are taken out. */
export function refuseUnknownOptions(others: object): void {
  for (const [name, value] of Object.entries(others)) {
    if (value !== undefined) throw invalidOption(name, "left out, as there is no such option", value);
  }
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  return Object(value) === value ? Object.prototype.toString.call(value) : String(value);
}
