import fs from "node:fs";
import type { Lock } from "@x/dirlock";
import { LedgerCorruptError, LedgerLossError, type TimeSpan } from "../errors.js";
import { HEADER_BODY } from "../format/header.js";
import { BODY } from "../format/line.js";
import type { RepairOptions, Settings } from "../options.js";
import { RecordEncoder, unknown } from "../record.js";
import { describeBadHeader } from "./diagnosis.js";
import {
  asidePath,
  assertDirectory,
  asWriteError,
  lockDirectory,
  logPath,
  removeTemporaries,
  syncDirectory,
} from "./directory.js";
import { LogFile } from "./file.js";
import { liveLines, rewriteLog } from "./rewrite.js";
import { salvageLog, type Salvage } from "./salvage.js";
import { scanLog } from "./scan.js";

export interface RepairReport {
  /** Where the damaged file is kept. Undefined if the ledger was sound, and was left alone. */
  originalPath: string | undefined;
  /** How many requests the ledger now has. */
  records: number;
  /** The lines of the original that could not be used, counted from 1. */
  damagedLines: number[];
  /** Requests that the repair made UNKNOWN, because a later line of theirs may be lost. */
  unknown: string[];
  /** With `acceptLoss`: requests first made in this span may have vanished, and would run again. */
  inDoubt: TimeSpan | undefined;
}

const LOST = unknown("The ledger was damaged, and the outcome may have been lost.");

/** Without a `mode`, the new log gets the permissions of the old. */
export async function repairLog(
  given: Settings,
  { mode, acceptLoss = false }: RepairOptions,
): Promise<RepairReport> {
  const { dir } = given;
  assertDirectory(dir);
  const old = fs.statSync(logPath(dir)).mode;
  const settings = { ...given, mode: mode ?? 0o700 | (old & 0o666) | ((old & 0o444) >> 2) };
  const lock = await lockDirectory(settings);
  try {
    removeTemporaries(dir, lock);
    const file = new LogFile(logPath(dir), fs.openSync(logPath(dir), "r"));
    return await repairFile(file, lock, settings, acceptLoss).finally(() => file.close());
  } catch (error) {
    throw asWriteError(dir, error);
  } finally {
    await lock.release();
  }
}

async function repairFile(
  file: LogFile,
  lock: Lock,
  settings: Settings,
  acceptLoss: boolean,
): Promise<RepairReport> {
  try {
    const records = [...(await scanLog(file)).index.live(settings.cutoff())].length;
    return { originalPath: undefined, records, damagedLines: [], unknown: [], inDoubt: undefined };
  } catch (error) {
    if (!(error instanceof LedgerCorruptError)) throw error;
  }

  const salvage = await salvageLog(file);
  const { index, damagedLines } = salvage;
  // The file may only have been reformatted, and repairing it to nothing would let every request run again.
  if (!salvage.recognised && file.stat().size > BODY + HEADER_BODY.length) {
    const hint =
      "No line can be salvaged. Restore the file as it was written, or move it away to start afresh.";
    throw new LedgerCorruptError(file.path, 1, describeBadHeader(file), hint);
  }
  const inDoubt = salvage.loss.finish(index, settings.now());
  if (inDoubt && !acceptLoss) throw new LedgerLossError(file.path, inDoubt);
  const lost = [...salvage.damagedIds].filter((id) => !index.get(id, settings.cutoff()));
  const unfinished = (["ACCEPTED", "RUNNING"] as const).flatMap((state) => index.list({ state }, -Infinity));

  const originalPath = asidePath(settings.dir, "damaged");
  fs.linkSync(file.path, originalPath);
  await syncDirectory(settings.dir, settings);
  const log = await rewriteLog(repairedLines(salvage, lost, settings), lock, settings);
  await log.index.file.close();
  const unknownIds = [...unfinished.map(({ id }) => id), ...lost];
  return { originalPath, records: log.index.slots.count, damagedLines, unknown: unknownIds, inDoubt };
}

function* repairedLines({ index }: Salvage, lost: string[], settings: Settings): Generator<Buffer | string> {
  // An ACCEPTED request may have been started by a line that is gone.
  yield* liveLines(index, settings, { ACCEPTED: LOST, RUNNING: LOST });
  const now = settings.now();
  for (const id of lost) yield new RecordEncoder({ id, fingerprint: "", createdAt: now }).body(LOST, now);
}
