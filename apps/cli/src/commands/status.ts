import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import {
  checkMirror,
  CODE_DIRECTORY,
  forProvider,
  notMirrored,
  printable,
  printableJson,
  WIKI_DIRECTORY,
  type MirrorStatus,
  type NotMirrored,
  type Problem,
} from "@x/format";
import { healthOf, type Health } from "@x/runner/health";
import { EXIT } from "../exit.js";
import { LAYOUTS, NORMALISERS } from "../forges.js";

export interface StatusFlags {
  json?: boolean;
  deep?: boolean;
  /** In milliseconds. */
  maxAge?: number;
  config?: string;
  dir?: string[];
}

interface Status extends MirrorStatus, Pick<Health, "publish" | "too_old"> {
  not_mirrored: NotMirrored[];
}

const PROBLEMS_SHOWN = 20;
const PATHS_SHOWN = 10;

/** One missing permission leaves the same gap in every review, so gaps of one file and reason share a line. */
function describeGaps(gaps: MirrorStatus["gaps"]): string[] {
  const groups = new Map<string, { paths: string[]; words: string }>();
  for (const { path, gap, reason } of gaps) {
    const words = [gap === "owed" ? "could not be fetched, and each sync asks again" : gap, reason ?? []]
      .flat()
      .join(": ");
    const key = `${basename(path)} ${words}`;
    const group = groups.get(key) ?? { paths: [], words };
    groups.set(key, group);
    group.paths.push(path);
  }
  return [...groups.values()].map(({ paths, words }) => {
    const more = paths.length > PATHS_SHOWN ? ` and ${paths.length - PATHS_SHOWN} more; see --json` : "";
    return `  ${paths.slice(0, PATHS_SHOWN).join(", ")}${more}: ${words}`;
  });
}

function describeLeftOut(leftOut: readonly NotMirrored[]): string {
  const each = leftOut.map(({ what, option }) => `${what} (--${option.replace("_", "-")})`);
  const covered = leftOut.filter(({ option }) => option !== "lfs").length;
  const all =
    covered < 2 ? "" : ` --everything adds ${covered < each.length ? "all but the LFS files" : "them all"}.`;
  return `Not mirrored: ${each.join(", ")}.${all}`;
}

async function repositoryProblems(dir: string): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const path of [CODE_DIRECTORY, WIKI_DIRECTORY].filter((name) => existsSync(join(dir, name)))) {
    const [detail] = await (await import("@x/code")).checkRepository(join(dir, path));
    if (detail !== undefined) problems.push({ path, problem: "unreadable", detail });
  }
  return problems;
}

function describePublish({ publish }: Status): string[] {
  if (!publish) return [];
  const place = publish.remote === null ? "on this machine only" : `to ${publish.remote}`;
  const line = `Last publish: ${publish.succeeded_at ?? "never"}, ${place}`;
  return publish.failure === null ? [line] : [line, `The latest try failed: ${publish.failure}`];
}

/** A sentence for each step that is older than `--max-age`. */
export function describeAge({ too_old: tooOld }: Pick<Health, "too_old">): string[] {
  return tooOld.map((step) => `No ${step} has completed within --max-age.`);
}

function describe(status: Status): string[] {
  const { state, manifest, details, problems, gaps, not_mirrored: leftOut } = status;
  const { counts } = manifest;
  const reconciliation = manifest.reconciliation_in_progress
    ? "in progress"
    : `last done ${manifest.last_reconciliation_at ?? "never"}`;
  const lines = [
    `${manifest.provider} ${manifest.identity}: ${state}`,
    `Last complete: ${manifest.last_complete_at ?? "never"}`,
    ...describePublish(status),
    `Open: issues ${counts.open_issues}, reviews ${counts.open_reviews}`,
    `Details: ${details.current} current, ${details.stale} stale, ${details.missing} missing`,
    `Reconciliation: ${reconciliation}`,
  ];
  if (manifest.unsupported_resources.length > 0)
    lines.push(`Turned off or out of reach: ${manifest.unsupported_resources.join(", ")}`);
  if (manifest.backfill_in_progress) lines.push("Closed items: backfill in progress");
  if (manifest.vanished_at !== undefined)
    lines.push(
      `Most open items vanished at once at ${manifest.vanished_at}. Each sync looks for them again.`,
    );
  if (manifest.rollback)
    lines.push(
      `The server was found rolled back at ${manifest.rollback.noticed_at}. "forge-sync list --state lost" shows what it lost.`,
    );
  if (manifest.withheld)
    lines.push(
      `Items left out in whole or in part when it was published: ${manifest.withheld.length}. A sync fetches them.`,
    );
  if (gaps.length > 0) lines.push(`Gaps: ${gaps.length}`, ...describeGaps(gaps));
  if (leftOut.length > 0) lines.push(describeLeftOut(leftOut));
  if (manifest.failure !== null)
    lines.push(`${state === "failed" ? "Failure" : "Stopped"}: ${manifest.failure}`);
  for (const { path, problem, detail } of problems.slice(0, PROBLEMS_SHOWN)) {
    lines.push(`${path}: ${problem.replaceAll("_", " ")}${detail ? ` (${detail})` : ""}`);
  }
  if (problems.length > PROBLEMS_SHOWN)
    lines.push(`… and ${problems.length - PROBLEMS_SHOWN} more; see --json`);
  const repairable = problems.filter(({ irreplaceable }) => !irreplaceable);
  if (repairable.length < problems.length)
    lines.push("The forge no longer has some of these. Restore them from the git history or a backup.");
  if (repairable.some(({ problem }) => problem === "unreadable"))
    lines.push("Sync with --reconcile to repair it.");
  else if (manifest.state === "failed") lines.push("Sync again. If that fails too, it says what to do.");
  else if (repairable.length > 0 || manifest.state !== "complete") lines.push("Sync again to go on.");
  return [...lines, ...describeAge(status)];
}

export async function check(dir: string, flags: StatusFlags): Promise<MirrorStatus> {
  const checked = checkMirror(dir, LAYOUTS, flags);
  const problems = [...checked.problems, ...(flags.deep ? await repositoryProblems(dir) : [])];
  const state = problems.length > 0 && checked.state !== "failed" ? "inconsistent" : checked.state;
  return { ...checked, state, problems };
}

/** All about one mirror. */
export async function status(path: string, flags: StatusFlags): Promise<number> {
  const dir = resolve(path);
  const checked = await check(dir, flags);
  const { manifest } = checked;
  const health = healthOf(dir, checked, { maxAgeMs: flags.maxAge });
  const result: Status = {
    ...checked,
    publish: health.publish,
    too_old: health.too_old,
    not_mirrored: notMirrored(dir, manifest, forProvider(NORMALISERS, manifest)),
  };
  console.log(
    flags.json
      ? printableJson(result)
      : describe(result)
          .map((line) => line.replace(/\S.*/s, (text) => printable(text)))
          .join("\n"),
  );
  return EXIT[health.outcome];
}
