// Whether one mirror is sound and fresh. `status DIR` loads this alone, without the code for TOML and git.
import type { MirrorStatus } from "@x/format";
import type { Outcome } from "../outcome.js";
import { latestPublish, type LastPublish } from "./last-publish.js";

/** One row of `forge-sync status`. Its names are those of `--json`. */
export interface Health {
  project: string;
  dir: string;
  /**
   * `excluded` is a wildcard's mirror that is no longer synced on purpose. It is not judged.
   * `empty` is a wildcard whose projects are all left out, or have entries of their own.
   */
  state: MirrorStatus["state"] | "missing" | "unreadable" | "excluded" | "empty";
  last_complete_at: string | null;
  /** Null if the mirror is not published. */
  publish: LastPublish | null;
  /** What is older than `maxAgeMs`, or has never succeeded. */
  too_old: ("sync" | "publish")[];
  /** How many things the forge would not give. */
  gaps: number;
  failure: string | null;
  outcome: Outcome;
}

export interface AgeOptions {
  /** Default: no limit. */
  maxAgeMs?: number;
  /** In epoch milliseconds. Default: the system's time. */
  now?: number;
}

export type Facts = Omit<Health, "too_old" | "outcome">;

export function judge(facts: Facts, { maxAgeMs, now = Date.now() }: AgeOptions): Health {
  const { state, last_complete_at: syncedAt, publish } = facts;
  if (state === "excluded") return { ...facts, too_old: [], outcome: "complete" };
  const isOld = (time: string | null): boolean =>
    maxAgeMs !== undefined && !(now - Date.parse(time ?? "") <= maxAgeMs);
  const tooOld: Health["too_old"] = [];
  if (isOld(syncedAt)) tooOld.push("sync");
  if (publish && isOld(publish.succeeded_at)) tooOld.push("publish");
  // A sync that is under way looks partial, which must not wake anybody. If it never ends, its age tells.
  const ofPartial = maxAgeMs === undefined ? "partial" : "complete";
  const isSound = state === "complete" || state === "empty";
  const ofState = state === "partial" ? ofPartial : isSound ? "complete" : "failed";
  return { ...facts, too_old: tooOld, outcome: tooOld.length > 0 ? "failed" : ofState };
}

export function factsOf({
  state,
  manifest,
  gaps,
  problems: [problem],
}: MirrorStatus): Omit<Facts, "dir" | "publish"> {
  const damage = problem && `${problem.path}: ${problem.problem.replaceAll("_", " ")}`;
  return {
    project: manifest.identity,
    state,
    last_complete_at: manifest.last_complete_at,
    gaps: gaps.length,
    failure: manifest.failure ?? damage ?? null,
  };
}

/** The health of a mirror that has been checked already. */
export function healthOf(dir: string, status: MirrorStatus, options: AgeOptions = {}): Health {
  return judge({ ...factsOf(status), dir, publish: latestPublish(dir) }, options);
}
