import { basename, resolve } from "node:path";
import { checkMirror, printable, printableJson, type MirrorStatus } from "@x/mirror/read";
import { EXIT } from "../exit.js";
import { LAYOUTS } from "../forges.js";

export interface StatusFlags {
  json?: boolean;
  deep?: boolean;
}

const PROBLEMS_SHOWN = 20;

/** One missing permission leaves the same gap in every review, so gaps of one file and reason share a line. */
function describeGaps(gaps: MirrorStatus["gaps"]): string[] {
  const groups = new Map<string, { paths: string[]; words: string }>();
  for (const { path, gap, reason } of gaps) {
    const words =
      gap === "owed" ? "could not be fetched; each sync asks again" : [gap, reason ?? []].flat().join(": ");
    const key = `${basename(path)} ${words}`;
    const group = groups.get(key) ?? { paths: [], words };
    groups.set(key, group);
    group.paths.push(path);
  }
  return [...groups.values()].map(({ paths, words }) => `  ${paths.join(", ")}: ${words}`);
}

function describe({ state, manifest, details, problems, gaps }: MirrorStatus): string[] {
  const { counts } = manifest;
  const reconciliation = manifest.reconciliation_in_progress
    ? "in progress"
    : `last done ${manifest.last_reconciliation_at ?? "never"}`;
  const lines = [
    `${manifest.provider} ${manifest.identity}: ${state}`,
    `Last complete: ${manifest.last_complete_at ?? "never"}`,
    `Open: issues ${counts.open_issues}, reviews ${counts.open_reviews}`,
    `Details: ${details.current} current, ${details.stale} stale, ${details.missing} missing`,
    `Reconciliation: ${reconciliation}`,
  ];
  if (manifest.backfill_in_progress) lines.push("Closed items: backfill in progress");
  if (manifest.vanished_at !== undefined)
    lines.push(
      `Most open items vanished at once at ${manifest.vanished_at}. Each sync looks for them again.`,
    );
  if (gaps.length > 0) lines.push(`Gaps: ${gaps.length}`, ...describeGaps(gaps));
  if (manifest.failure !== null)
    lines.push(`${state === "failed" ? "Failure" : "Stopped"}: ${manifest.failure}`);
  for (const { path, problem } of problems.slice(0, PROBLEMS_SHOWN)) {
    lines.push(`${path}: ${problem.replaceAll("_", " ")}`);
  }
  if (problems.length > PROBLEMS_SHOWN)
    lines.push(`… and ${problems.length - PROBLEMS_SHOWN} more; see --json`);
  const repairable = problems.filter(({ irreplaceable }) => !irreplaceable);
  if (repairable.length < problems.length)
    lines.push("The forge no longer has some of these. Restore them from the git history or a backup.");
  if (repairable.some(({ problem }) => problem === "unreadable"))
    lines.push("Sync with --reconcile to repair it.");
  else if (repairable.length > 0 || manifest.state !== "complete") lines.push("Sync again to go on.");
  return lines;
}

export function status(dir: string, flags: StatusFlags): number {
  const result = checkMirror(resolve(dir), LAYOUTS, flags);
  console.log(
    flags.json
      ? printableJson(result)
      : describe(result)
          .map((line) => line.replace(/\S.*/s, (text) => printable(text)))
          .join("\n"),
  );
  return result.state === "inconsistent" ? EXIT.failed : EXIT[result.state];
}
