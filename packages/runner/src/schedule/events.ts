import type { Clock } from "@x/backoff";
import type { Transport } from "@x/forge-http";
import type { ForgeProvider, SyncEvent } from "@x/mirror";
import type { Failure, Outcome } from "../outcome.js";

/** How one mirror fared in one round. Its names are those of `--log json`. */
export interface MirrorResult {
  /** As in the configuration, or as a wildcard found it. */
  project: string;
  dir: string;
  /** The worse of `sync` and `publish`. */
  outcome: Outcome;
  sync: Outcome;
  /** Null if the mirror is not published, or if its sync did not get through and no push failed. */
  publish: Outcome | null;
  requests: number;
  items_changed: number;
  /** Whether a reconciliation or a backfill has yet to finish. */
  backfill_pending: boolean;
  /** When the quota that stopped it is back. */
  quota_back_at: string | null;
  /** The commit made, if any. */
  commit: string | null;
  /** Whether the remote is known to have every commit. `watch` tells of its pushes in events instead. */
  pushed: boolean;
  failure: Failure | null;
}

export type HookName = "on_failure" | "on_success";

/** What a hook's command reads on stdin. */
export interface HookReport {
  hook: HookName;
  time: string;
  /** The configuration file. */
  config: string;
  /** The worst of the mirrors'. */
  outcome: Outcome;
  /** For people. */
  text: string;
  mirrors: MirrorResult[];
}

interface About {
  project: string;
  dir: string;
}

export type RunnerEvent =
  | ({ event: "mirror" } & MirrorResult)
  | ({ event: "warning"; failure: Failure } & About)
  | ({ event: "commit"; commit: string; summary: string } & About)
  | ({ event: "push"; commit: string; remote: string; branch: string } & About)
  | ({ event: "push-failed"; remote: string; branch: string; attempt: number; failure: Failure } & About)
  | ({ event: "backoff"; failures: number; until: string } & About)
  | { event: "hook"; hook: HookName; mirrors: number; failure: Failure | null }
  | { event: "start"; config: string; interval_ms: number }
  | { event: "round"; round: number; mirrors: number; outcome: Outcome }
  | { event: "sleep"; reason: "interval" | "quota"; until: string }
  | { event: "stop"; unpushed_commits: number };

export interface ScheduleOptions {
  /** The same as were given to `loadConfig`. */
  forges: readonly ForgeProvider[];
  /** Stops the work and leaves every mirror resumable. */
  signal?: AbortSignal;
  onEvent?: (event: RunnerEvent) => void;
  /** Each sync's own progress. */
  onProgress?: (project: string, event: SyncEvent) => void;
  /** For the manifests' `program_version`. */
  programVersion?: string;
  /**
   * How long a backfill, or under `watch` a first sync, runs before it is paused for the next round.
   * Default: the interval, and at least a minute.
   */
  sliceMs?: number;
  /** How long `on_failure` and `on_success` may run. Default: 30,000. */
  hookTimeoutMs?: number;
  /** Default: each forge's own. */
  transport?: Transport;
  clock?: Clock;
}

export function blankResult({ project, dir }: About): MirrorResult {
  return {
    project,
    dir,
    outcome: "complete",
    sync: "complete",
    publish: null,
    requests: 0,
    items_changed: 0,
    backfill_pending: false,
    quota_back_at: null,
    commit: null,
    pushed: false,
    failure: null,
  };
}
