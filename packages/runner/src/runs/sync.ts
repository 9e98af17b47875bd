import { Ledger, type LedgerSnapshot } from "@x/ledger";
import { checkPath, openSync, type Forge, type Sync, type SyncOptions, type SyncReport } from "@x/mirror";
import type { Failure } from "../outcome.js";
import { attemptId, checkRequestId, requestIdOf } from "./ids.js";
import { ledgerPath, readOptions, RunLog, type Job, type RecordOptions } from "./log.js";

export interface RecordedSyncOptions extends SyncOptions, RecordOptions {
  /** If a run with this id has completed, its report is given again, and no request is made. */
  requestId?: string;
}

export interface RecordedReport extends SyncReport {
  /** Whether this is the stored report of an earlier run. */
  replayed: boolean;
}

/** Why a sync that did not fail has to be run again, if it has. */
export function whyUnfinished({ state, stopped }: SyncReport): Failure | null {
  if (state === "complete" && stopped?.reason !== "aborted") return null;
  const code = stopped?.reason === "quota" ? "ERR_RATE_LIMITED" : "ERR_INTERRUPTED";
  return { code, message: stopped?.message ?? "Interrupted.", hint: "Run again to go on." };
}

export function syncJob(sync: Sync, work: () => Promise<SyncReport>): Job<SyncReport> {
  return { kind: "sync", work, countsSoFar: () => sync.report(), whyUnfinished };
}

/** Earlier attempts may have expired, so the search cannot stop at the first number that is free. */
function storedReport(ledger: LedgerSnapshot | undefined, requestId: string): RecordedReport | undefined {
  const record = ledger?.list({ state: "SUCCEEDED" }).find(({ id }) => requestIdOf(id) === requestId);
  return record && { ...(record.result as SyncReport), replayed: true };
}

function nextAttemptId(ledger: LedgerSnapshot | undefined, requestId: string): string {
  let attempt = 1;
  while (ledger?.get(attemptId(requestId, attempt))) attempt++;
  return attemptId(requestId, attempt);
}

/** Syncs a mirror as `syncMirror` does, and records the run in the mirror's ledger. */
export async function recordedSync(
  dir: string,
  forge: Forge,
  options: RecordedSyncOptions = {},
): Promise<RecordedReport> {
  const { requestId, clock } = options;
  if (requestId !== undefined) {
    checkRequestId(requestId);
    // Without the lock, so that a repeat is answered during another run too. The run itself reports any damage.
    const snapshot = await Ledger.read(ledgerPath(checkPath(dir)), readOptions(clock)).catch(() => undefined);
    const stored = storedReport(snapshot, requestId);
    if (stored?.identity.toLowerCase() === forge.identity.toLowerCase()) return stored;
  }
  const sync = await openSync(dir, forge, options);
  try {
    return await RunLog.use(sync.store, options, async (log) => {
      const stored = requestId === undefined ? undefined : storedReport(log.ledger, requestId);
      if (stored) return stored;
      const id = requestId === undefined ? undefined : nextAttemptId(log.ledger, requestId);
      return { ...(await log.record({ ...syncJob(sync, () => sync.run()), id })), replayed: false };
    });
  } finally {
    await sync.close();
  }
}
