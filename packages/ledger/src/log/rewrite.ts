import fs from "node:fs";
import type { Lock } from "@x/dirlock";
import { Batch } from "../format/batch.js";
import { HEADER_BODY } from "../format/header.js";
import { isIntact } from "../format/line.js";
import type { Settings } from "../options.js";
import { RecordEncoder, STATES, type RequestState, type Transition } from "../record.js";
import { logPath, syncDirectory, temporaryPath } from "./directory.js";
import { LogFile } from "./file.js";
import { RecordIndex } from "./record-index.js";

/** A log that is open for appending at `end`. */
export interface OpenLog {
  index: RecordIndex;
  end: number;
}

/** The lines that a log still needs. Records in a state that `changes` names come as new bodies. */
export function* liveLines(
  index: RecordIndex,
  settings: Settings,
  changes: Partial<Record<RequestState, Transition>> = {},
): Generator<Buffer | string> {
  const transitions = STATES.map((state) => changes[state]);
  for (const slot of index.live(settings.cutoff())) {
    const transition = transitions[index.slots.state(slot)];
    if (transition) {
      yield new RecordEncoder(index.record(slot)).body(transition, settings.now());
      continue;
    }
    const line = index.line(slot);
    if (!isIntact(line, 0, line.length)) {
      throw index.file.damage(index.slots.offset(slot), "it does not match its checksum");
    }
    yield line;
  }
}

/** Replaces the log by a new file. A deposed writer's late writes go to the old one, which nobody reads. */
export async function rewriteLog(
  lines: Iterable<Buffer | string>,
  lock: Lock,
  settings: Settings,
): Promise<OpenLog> {
  const { dir } = settings;
  const temporary = temporaryPath(dir, lock);
  const file = LogFile.create(temporary, settings.mode, logPath(dir));
  try {
    const log = await fill(file, lines);
    if (settings.fsync) await file.syncAll();
    // The temporary existed before this check. So a successor either deletes it, which fails the rename,
    // or starts to read after the rename.
    lock.assertHeld();
    fs.renameSync(temporary, logPath(dir));
    await syncDirectory(dir, settings);
    return log;
  } catch (error) {
    await file.close();
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

async function fill(file: LogFile, lines: Iterable<Buffer | string>): Promise<OpenLog> {
  const log = { index: new RecordIndex(file), end: 0 };
  let batch = new Batch();
  const flush = async (): Promise<void> => {
    const bytes = batch.commit(log.end);
    await file.write(bytes, log.end);
    log.index.addBatch(bytes, batch.ends, log.end);
    log.end += bytes.length;
    batch = new Batch(batch.length);
  };

  batch.add(HEADER_BODY);
  for (const line of lines) {
    if (typeof line === "string") batch.add(line);
    else batch.copy(line);
    if (batch.full) await flush();
  }
  if (batch.length > 0) await flush();
  // An empty last batch, so that damage to the records before it cannot pass for a torn write.
  await flush();
  return log;
}
