import { existsSync } from "node:fs";
import { Ledger, type LedgerRecord, type RepairReport, type RequestState } from "@x/ledger";
import { checkPath, lockMirror, readManifest } from "@x/mirror";
import { outcomeOf, type Outcome } from "../outcome.js";
import { kindOf, type RunKind } from "./ids.js";
import { KILLED, ledgerPath, ledgerError, readOptions, writeOptions, type RecordOptions } from "./log.js";

/** One sync or publish. Its names are those of `forge-sync runs --json`. */
export interface Run {
  id: string;
  kind: RunKind;
  state: RequestState;
  /** Null while it runs, and if it was killed. */
  outcome: Outcome | null;
  started_at: string;
  finished_at: string | null;
  requests: number | null;
  items_changed: number | null;
  /** The commit that a successful publish made. */
  commit: string | null;
  failure: string | null;
}

function toRun(record: LedgerRecord): Run {
  const { id, state, error } = record;
  const { requests, itemsChanged, commit } = (record.result ?? error ?? {}) as Record<string, unknown>;
  const ended = state === "SUCCEEDED" || (state === "FAILED" && error.code !== KILLED);
  return {
    id,
    kind: kindOf(id),
    state,
    outcome: ended ? outcomeOf(error ? { code: String(error.code) } : null) : null,
    started_at: new Date(record.createdAt).toISOString(),
    finished_at: ended ? new Date(record.updatedAt).toISOString() : null,
    requests: typeof requests === "number" ? requests : null,
    items_changed: typeof itemsChanged === "number" ? itemsChanged : null,
    commit: typeof commit === "string" ? commit : null,
    failure: error?.message ?? record.reason ?? null,
  };
}

/** A mirror's runs, newest first. It takes no lock and needs no write access. */
export async function listRuns(dir: string, { clock }: Pick<RecordOptions, "clock"> = {}): Promise<Run[]> {
  const root = checkPath(dir);
  if (!existsSync(ledgerPath(root))) {
    readManifest(root);
    return [];
  }
  try {
    return (await Ledger.read(ledgerPath(root), readOptions(clock))).list().map(toRun).reverse();
  } catch (error) {
    throw ledgerError(root, error, "The record of runs cannot be read; the mirror is not affected.");
  }
}

/** Salvages a damaged record of runs, and keeps the original beside it. Gives undefined if it is sound. */
export async function repairRuns(
  dir: string,
  options: RecordOptions = {},
): Promise<RepairReport | undefined> {
  const store = await lockMirror(dir, options);
  try {
    if (!existsSync(ledgerPath(store.dir))) return undefined;
    const report = await Ledger.repair(ledgerPath(store.dir), {
      ...writeOptions(store, options),
      acceptLoss: true,
    });
    return report.originalPath === undefined ? undefined : report;
  } catch (error) {
    throw ledgerError(store.dir, error, "The record of runs could not be repaired.");
  } finally {
    await store.close();
  }
}
