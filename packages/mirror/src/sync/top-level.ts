// The files and feeds that belong to the whole project. One that fails leaves a gap in the manifest.
import { join } from "node:path";
import { describeGap, readIntactJson } from "@x/format";
import { endsRun, IncompletePart } from "../parts.js";
import { reasonOf } from "../plan/gaps.js";
import { mergeContent } from "../plan/merge.js";
import type { Context } from "./context.js";

/** Notes whether a file or feed could be had. A new gap is said once, and an error that ends the run is thrown. */
export function noteGap({ manifest, signal, emit }: Context, name: string, error: unknown): void {
  if (error && (signal.aborted || endsRun(error))) throw error as Error;
  const reason = error ? reasonOf(error) : undefined;
  if (reason && !manifest.before.gaps?.[name])
    emit({ type: "warning", message: `${describeGap(name)} is unavailable. ${reason}` });
  manifest.note({ gaps: { ...manifest.outcome.gaps, [name]: reason } });
}

/** A file that could not be had keeps its earlier content, and gains what did arrive. */
export async function saveTopLevel(context: Context, files: Record<string, unknown>): Promise<void> {
  const { store } = context;
  for (const [name, value] of Object.entries(files)) {
    noteGap(context, name, value instanceof Error ? value : undefined);
    if (value instanceof IncompletePart)
      await store.put(name, mergeContent(readIntactJson(join(store.dir, name)), value.content, true));
    else if (!(value instanceof Error)) await store.put(name, value);
  }
}
