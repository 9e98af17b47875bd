/** The bytes of one row, as they stand in a list file. */
export function serialiseRow(row: unknown): Buffer {
  return Buffer.from(JSON.stringify([row], null, 2).slice("[\n  ".length, -"\n]".length));
}

const [OPENING, BETWEEN, CLOSING] = [Buffer.from("[\n  "), Buffer.from(",\n  "), Buffer.from("\n]\n")];

export function joinRows(rows: readonly Buffer[]): Buffer {
  if (rows.length === 0) return Buffer.from("[]\n");
  return Buffer.concat([...rows.flatMap((row, at) => [at === 0 ? OPENING : BETWEEN, row]), CLOSING]);
}

/** The bytes of a mirror file. An array goes row by row, so that it is never one huge string. */
export function serialise(value: unknown): Buffer {
  return Array.isArray(value)
    ? joinRows(value.map(serialiseRow))
    : Buffer.from(`${JSON.stringify(value, null, 2)}\n`);
}
