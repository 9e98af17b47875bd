import { createHash } from "node:crypto";
import { join } from "node:path";
import { isRecord, joinRows, parseJson, readRows, STATE_DIRECTORY, type Layout } from "@x/format";
import type { Context } from "./context.js";

export const CHECKPOINTS = ["bootstrap", "delta", "reconciliation", "backfill"] as const;
const FORMAT = "forge-sync checkpoint 1";

export function checkpointPath(layout: Layout, name: (typeof CHECKPOINTS)[number]): string {
  return `${layout.checkpointPrefix ?? `${STATE_DIRECTORY}/${layout.provider}-`}${name}.json`;
}

/** Tells a checkpoint from a damaged one, and from what the Rust tool keeps under the same name. */
function checksumOf(state: unknown, rows: readonly Buffer[]): string {
  const hash = createHash("sha256").update(JSON.stringify([FORMAT, state]));
  for (const row of rows) hash.update(row);
  return hash.digest("hex");
}

/** Saved progress. Losing it costs requests and nothing else, so one that is not intact is ignored. */
export class Checkpoint<State> {
  readonly #context: Context;
  readonly #path: string;

  constructor(context: Context, name: (typeof CHECKPOINTS)[number]) {
    this.#context = context;
    this.#path = checkpointPath(context.forge.normaliser.layout, name);
  }

  /** Gives what `use` makes of the state and of the list rows that were saved with it. */
  read<T>(use: (state: State, rows: Buffer[]) => T): T | undefined {
    return readRows(join(this.#context.store.dir, this.#path), ([head, ...rows]) => {
      const saved = head && parseJson(head, this.#path);
      const intact = isRecord(saved) && saved.checksum === checksumOf(saved.state, rows);
      return intact ? use(saved.state as State, rows) : undefined;
    });
  }

  write(state: State, rows: readonly Buffer[] = []): Promise<void> {
    const head = Buffer.from(JSON.stringify({ checksum: checksumOf(state, rows), state }));
    return this.#context.store.put(this.#path, joinRows([head, ...rows]));
  }

  remove(): Promise<void> {
    return this.#context.store.remove(this.#path);
  }
}
