import { join } from "node:path";
import { isRecord, parseJson } from "../format/json.js";
import { readRows } from "../format/rows.js";
import { joinRows } from "../format/serialise.js";
import type { Run } from "./run.js";

export const CHECKPOINTS = ["bootstrap", "delta", "reconciliation", "backfill"] as const;
/** The Rust tool keeps other content under the same names. */
const FORMAT = "forge-sync checkpoint 1";

export function checkpointPath(prefix: string, name: (typeof CHECKPOINTS)[number]): string {
  return `${prefix}${name}.json`;
}

/** Saved progress. Losing it costs requests and nothing else, so one that is not understood is ignored. */
export class Checkpoint<State> {
  readonly #run: Run;
  readonly #path: string;

  constructor(run: Run, name: (typeof CHECKPOINTS)[number]) {
    this.#run = run;
    this.#path = checkpointPath(run.forge.checkpointPrefix, name);
  }

  /** Gives what `use` makes of the state and of the list rows that were saved with it. */
  read<T>(use: (state: State, rows: Buffer[]) => T): T | undefined {
    return readRows(join(this.#run.store.dir, this.#path), ([head, ...rows]) => {
      const saved = head && parseJson(head, this.#path);
      return isRecord(saved) && saved.format === FORMAT ? use(saved.state as State, rows) : undefined;
    });
  }

  write(state: State, rows: readonly Buffer[] = []): Promise<void> {
    const head = Buffer.from(JSON.stringify({ format: FORMAT, state }));
    return this.#run.store.put(this.#path, joinRows([head, ...rows]));
  }

  remove(): Promise<void> {
    return this.#run.store.remove(this.#path);
  }
}
