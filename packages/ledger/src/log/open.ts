import type { Lock } from "@x/dirlock";
import type { Settings } from "../options.js";
import { INTERRUPTED, unknown } from "../record.js";
import {
  asidePath,
  assertDirectory,
  asWriteError,
  lockDirectory,
  makeDirectory,
  openLogFile,
  removeTemporaries,
  syncAncestors,
  syncDirectory,
} from "./directory.js";
import { LogFile } from "./file.js";
import { liveLines, rewriteLog, type OpenLog } from "./rewrite.js";
import { scanLog } from "./scan.js";
import { needsCompaction, LogWriter } from "./writer.js";

export interface Recovery {
  /** The size of the torn tail that was set aside. */
  truncatedBytes: number;
  /** The file that has those bytes. */
  tornPath: string | undefined;
  /** Requests that were RUNNING, and are now UNKNOWN. */
  interrupted: string[];
}

export async function openLog(settings: Settings): Promise<{ log: LogWriter; recovery: Recovery }> {
  const { dir } = settings;
  try {
    makeDirectory(dir, settings.mode);
  } catch (error) {
    throw asWriteError(dir, error);
  }
  assertDirectory(dir);
  const lock = await lockDirectory(settings);
  const recovery: Recovery = { truncatedBytes: 0, tornPath: undefined, interrupted: [] };
  let file: LogFile | undefined;
  let log: OpenLog | undefined;
  try {
    await syncAncestors(settings);
    removeTemporaries(dir, lock);
    file = openLogFile(dir, "r+");
    log = file ? await recover(file, lock, settings, recovery) : await rewriteLog([], lock, settings);
    return { log: new LogWriter(log, lock, settings), recovery };
  } catch (error) {
    await lock.release();
    throw asWriteError(dir, error);
  } finally {
    if (log?.index.file !== file) await file?.close();
  }
}

async function recover(file: LogFile, lock: Lock, settings: Settings, recovery: Recovery): Promise<OpenLog> {
  const { index, end, torn, last } = await scanLog(file);
  lock.assertHeld();
  recovery.interrupted = index.list({ state: "RUNNING" }, -Infinity).map(({ id }) => id);

  // Unless the previous holder of the lock closed this file, a deposed writer may still write to it.
  const clean = last?.closed === lock.token - 1 && recovery.interrupted.length === 0;
  if (clean && !needsCompaction({ index, end }, settings)) {
    file.setMode(settings.mode);
    // The closing line is written again, because if its sync failed, no later sync would store it.
    await file.write(file.slice(last.to, end - last.to), last.to);
    // The last writer may have run without syncs, or the file may be a fresh copy.
    if (settings.fsync) await file.syncAll();
    await syncDirectory(settings.dir, settings);
    return { index, end };
  }

  if (torn.length > 0) {
    recovery.truncatedBytes = torn.length;
    recovery.tornPath = await setAside(torn, settings);
  }
  return rewriteLog(liveLines(index, settings, { RUNNING: unknown(INTERRUPTED) }), lock, settings);
}

async function setAside(torn: Buffer, settings: Settings): Promise<string> {
  const path = asidePath(settings.dir, "torn");
  const file = LogFile.create(path, settings.mode);
  try {
    await file.write(torn, 0);
    if (settings.fsync) await file.syncAll();
  } finally {
    await file.close();
  }
  await syncDirectory(settings.dir, settings);
  return path;
}
