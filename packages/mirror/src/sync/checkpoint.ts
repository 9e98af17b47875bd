import { join } from "node:path";
import { isRecord, readIntactJson } from "../format/json.js";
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

  read(): State | undefined {
    const saved = readIntactJson(join(this.#run.store.dir, this.#path));
    return isRecord(saved) && saved.format === FORMAT ? (saved.state as State) : undefined;
  }

  write(state: State): Promise<void> {
    return this.#run.store.put(this.#path, Buffer.from(`${JSON.stringify({ format: FORMAT, state })}\n`));
  }

  remove(): Promise<void> {
    return this.#run.store.remove(this.#path);
  }
}
