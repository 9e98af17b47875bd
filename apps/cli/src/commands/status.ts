import { checkMirror, checkPath, printable, printableJson, type MirrorStatus } from "@x/mirror/read";
import { EXIT } from "../exit.js";
import { LAYOUTS } from "../forges.js";

export interface StatusFlags {
  json?: boolean;
  deep?: boolean;
}

const PROBLEMS_SHOWN = 20;

function describe({ state, manifest, details, problems }: MirrorStatus): string[] {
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
  if (manifest.failure !== null)
    lines.push(`${state === "failed" ? "Failure" : "Stopped"}: ${manifest.failure}`);
  for (const { path, problem } of problems.slice(0, PROBLEMS_SHOWN)) {
    lines.push(`${path}: ${problem.replaceAll("_", " ")}`);
  }
  if (problems.length > PROBLEMS_SHOWN)
    lines.push(`… and ${problems.length - PROBLEMS_SHOWN} more; see --json`);
  if (problems.some(({ problem }) => problem === "unreadable"))
    lines.push("Sync with --reconcile to repair it.");
  else if (state !== "complete") lines.push("Sync again to go on.");
  return lines;
}

export function status(dir: string, flags: StatusFlags): number {
  const result = checkMirror(checkPath(dir), LAYOUTS, flags);
  console.log(
    flags.json
      ? printableJson(result)
      : describe(result)
          .map((line) => printable(line))
          .join("\n"),
  );
  return result.state === "inconsistent" ? EXIT.failed : EXIT[result.state];
}
