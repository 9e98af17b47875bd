import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { printable, printableJson, unlessMissing } from "@x/format";
import { listRuns, repairRuns, type Run } from "@x/runner/runs";
import { table } from "../table.js";

export interface RunsFlags {
  json?: boolean;
  repair?: boolean;
}

function describe(runs: Run[]): string {
  if (runs.length === 0) return "No runs are recorded.";
  const seconds = ({ started_at: from, finished_at: to }: Run): string | null =>
    to && `${((Date.parse(to) - Date.parse(from)) / 1000).toFixed(1)} s`;
  return table(
    ["ID", "STATE", "STARTED", "TOOK", "REQUESTS", "CHANGED", "FAILURE"],
    runs.map((run) => [
      run.id,
      run.state,
      run.started_at.replace(/\.\d+/, ""),
      seconds(run),
      run.requests,
      run.items_changed,
      run.failure ?? "",
    ]),
  );
}

async function repair(dir: string): Promise<string> {
  const report = await repairRuns(dir);
  if (!report) return "The record of runs is sound.";
  const { records, damagedLines, originalPath = "", inDoubt } = report;
  const repaired = printable(
    `Repaired (runs kept ${records}, lines dropped ${damagedLines.length}). The original is ${originalPath}`,
  );
  if (!inDoubt) return repaired;
  const [from, to] = [new Date(inDoubt.from).toISOString(), new Date(inDoubt.to).toISOString()];
  const span = inDoubt.from === 0 ? `before ${to}` : `between ${from} and ${to}`;
  return `${repaired}\nRuns that started ${span} may be missing, and their request ids would run again.`;
}

export async function runsCommand(given: string, flags: RunsFlags): Promise<void> {
  const dir = unlessMissing(() => realpathSync(given)) ?? resolve(given);
  if (flags.repair) console.log(await repair(dir));
  else console.log((flags.json ? printableJson : describe)(await listRuns(dir)));
}
