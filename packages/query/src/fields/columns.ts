// The values of many items, kept by field, so that a query reads only the fields that it names.
import type { Searchable, Values } from "./item.js";
import { fields } from "./table.js";

/** One field of every item. It is plain JSON. */
export interface Column {
  /** Many items have the same values, which are then stored and tested once. */
  distinct: Values[];
  /** For each item, where its values are in `distinct`. */
  rows: number[];
}

/** An item's values for every field, in the order of the table. */
export function valuesOf(item: Searchable): Values[] {
  return Array.from(fields.values(), ({ of }) => {
    const values = of(item);
    return values.length > 1 ? [...new Set(values)] : values;
  });
}

export function valuesAt({ distinct, rows }: Column, position: number): Values {
  return distinct[rows[position] ?? -1] ?? [];
}

/** Holds each distinct list of values once, as JSON, which keeps none of the item's texts in memory. */
export class ColumnsBuilder {
  readonly #seen = Array.from(fields, () => new Map<string, number>());

  /** Takes what `valuesOf` gave for an item, and gives its row for `finish`. */
  add(values: readonly Values[]): number[] {
    return this.#seen.map((seen, field) => {
      const key = JSON.stringify(values[field]);
      return seen.get(key) ?? seen.set(key, seen.size).size - 1;
    });
  }

  finish(rows: readonly (readonly number[])[]): Record<string, Column> {
    const columns = Array.from(fields.keys(), (name, field): [string, Column] => {
      const distinct = JSON.parse(`[${[...(this.#seen[field]?.keys() ?? [])].join()}]`) as Values[];
      return [name, { distinct, rows: rows.map((row) => row[field] ?? 0) }];
    });
    return Object.fromEntries(columns);
  }
}
