import { constants } from "node:buffer";
import { inspect } from "@x/dirlock";
import { hasCode, LedgerLimitError } from "../errors.js";
import { refuseUnknownOptions, type Settings } from "../options.js";
import { checkId, INTERRUPTED, type LedgerRecord } from "../record.js";
import { assertDirectory, lockPath, openLogFile } from "./directory.js";
import type { LogFile } from "./file.js";
import { scanLog } from "./scan.js";
import type { ListFilter, RecordIndex } from "./record-index.js";

/** The ledger at one moment. It keeps no file open. */
export interface LedgerSnapshot {
  get(id: string): LedgerRecord | undefined;
  /** Oldest first. */
  list(filter?: ListFilter): LedgerRecord[];
}

const MAX_SNAPSHOT_BYTES = Math.min(2 ** 32, constants.MAX_LENGTH);

export async function readSnapshot(settings: Settings): Promise<LedgerSnapshot> {
  const { dir } = settings;
  // A mistyped path must not look like a ledger in which nothing has happened.
  assertDirectory(dir);
  const hadWriter = await hasWriter(dir);
  const file = openLogFile(dir, "r");
  const index = file && (await load(file).finally(() => file.close()));
  const cutoff = settings.cutoff();
  const abandoned = !hadWriter && !(await hasWriter(dir));

  const present = (record: LedgerRecord): LedgerRecord =>
    abandoned && record.state === "RUNNING" ? { ...record, state: "UNKNOWN", reason: INTERRUPTED } : record;
  return {
    get(id) {
      checkId(id);
      const record = index?.get(id, cutoff);
      return record && present(record);
    },
    list(filter = {}) {
      refuseUnknownOptions(filter, ["state"]);
      if (!index) return [];
      const { state } = filter;
      const stored = state === "UNKNOWN" && abandoned ? (["UNKNOWN", "RUNNING"] as const) : [state];
      return stored
        .flatMap((each) => [...index.live(cutoff, each)])
        .sort((a, b) => a - b)
        .map((slot) => present(index.record(slot)))
        .filter((record) => state === undefined || record.state === state);
    },
  };
}

async function hasWriter(dir: string): Promise<boolean> {
  const holder = await inspect(lockPath(dir));
  return holder !== undefined && holder.alive !== false && !holder.stale;
}

async function load(file: LogFile): Promise<RecordIndex> {
  if (file.stat().size > MAX_SNAPSHOT_BYTES) {
    throw new LedgerLimitError(`${file.path} is over a snapshot's limit of ${MAX_SNAPSHOT_BYTES} bytes.`, {
      hint: "Use Ledger.open, which leaves the records on disk.",
    });
  }
  const { index, end } = await scanLog(file);
  const bytes = await file.read(Buffer.allocUnsafe(end), 0);
  if (bytes.length < end) throw file.damage(bytes.length, "the file was cut while it was read");
  // The writer may not have synced its last lines yet, and what is reported must be on disk.
  await file.sync().catch((error: unknown) => {
    if (!hasCode(error, "EROFS", "EINVAL")) throw error;
  });
  // With all of it in the window, the index never needs the descriptor again.
  file.window = { bytes, offset: 0 };
  return index;
}
