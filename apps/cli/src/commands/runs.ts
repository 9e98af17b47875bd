import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { printable, printableJson, unlessMissing } from "@x/format";
import { listRuns, repairRuns, type Run } from "@x/runner/runs";
import { EXIT, reportError } from "../exit.js";
import { table } from "../table.js";

export interface RunsFlags {
  config?: string;
  dir?: string[];
  json?: boolean;
  repair?: boolean;
}

/** `dir` is there when the runs of several mirrors may be listed together. */
type Row = Run & { dir?: string };

function describe(runs: Row[]): string {
  if (runs.length === 0) return "No runs are recorded.";
  const seconds = ({ started_at: from, finished_at: to }: Run): string | null =>
    to && `${((Date.parse(to) - Date.parse(from)) / 1000).toFixed(1)} s`;
  const hasDirs = runs.some(({ dir }) => dir !== undefined);
  return table(
    [...(hasDirs ? ["DIRECTORY"] : []), "ID", "STATE", "STARTED", "TOOK", "REQUESTS", "CHANGED", "FAILURE"],
    runs.map((run) => [
      ...(run.dir === undefined ? [] : [run.dir]),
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

export async function runsCommand(given: string[], flags: RunsFlags): Promise<number> {
  const named =
    given.length > 0 ? given : (await import("./configured.js")).configuredDirectories(flags.config);
  const dirs = new Set(named.map((dir) => unlessMissing(() => realpathSync(dir)) ?? resolve(dir)));
  const isSingle = given.length === 1;
  const lists: Row[][] = [];
  let exitCode: number = EXIT.complete;
  for (const dir of dirs) {
    try {
      if (flags.repair) console.log((isSingle ? "" : `${printable(dir)}: `) + (await repair(dir)));
      else lists.push((await listRuns(dir)).map((run) => (isSingle ? run : { dir, ...run })));
    } catch (error) {
      if (isSingle) throw error;
      exitCode = reportError(error);
    }
  }
  const rows = lists.flat();
  if (!isSingle) rows.sort((a, b) => b.started_at.localeCompare(a.started_at));
  if (!flags.repair) console.log((flags.json ? printableJson : describe)(rows));
  return exitCode;
}
