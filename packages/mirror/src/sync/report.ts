import type { Manifest } from "@x/format";

export type Phase = "update" | "reconciliation" | "backfill";

export type SyncEvent =
  /** A page of a listing has arrived. `done` marks the last, with the final counts. */
  | { type: "page"; listing: string; pages: number; records: number; done: boolean }
  /** An item is finished. During a backfill, `total` grows page by page. */
  | { type: "item"; phase: Phase; path: string; done: number; total: number; quotaLeft: number | null }
  | { type: "item-failed"; path: string; message: string }
  /** Something that people should know of, though the run goes on. */
  | { type: "warning"; message: string }
  /** Sleeping until the quota is back. */
  | { type: "wait"; ms: number };

export interface SyncReport {
  state: Manifest["state"];
  /** Whether the run got through all that changed, though single items may be owed. */
  caughtUp: boolean;
  identity: string;
  counts: Manifest["counts"];
  /** Since the mirror was opened, retries and redirects included. */
  requests: number;
  /** Items whose files changed, or that are newly gone, since the mirror was opened. */
  itemsChanged: number;
  /** Open items whose details are stale or missing. */
  itemsPending: number;
  reconciliationInProgress: boolean;
  backfillInProgress: boolean;
  /** Why the latest step ended early, if it did. `retryAt` is in epoch milliseconds, on the local clock. */
  stopped:
    { reason: "quota"; message: string; retryAt: number } | { reason: "aborted"; message: string } | null;
}
