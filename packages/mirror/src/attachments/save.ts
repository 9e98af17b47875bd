import { lstatSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf, unlessMissing } from "../errors.js";
import type { Connection, Forge } from "../forge.js";
import { isTransient } from "../parts.js";
import { settleAll } from "../settle.js";
import type { Store } from "../store/store.js";
import { printable } from "../text.js";
import { fetchUpload, stemOf } from "./fetch.js";
import { attachmentIndex, ATTACHMENTS_INDEX, readAttachments, type Attachment } from "./index-file.js";
import { Retries } from "./retries.js";
import { linkedUploads } from "./scan.js";
import type { Upload, Uploads } from "./uploads.js";

const DOWNLOADS_AT_ONCE = 4;
/** After this many passing failures in a row, the host is down and the rest waits for the next run. */
const OUTAGE_STREAK = 10;
/** A kill costs the downloads since the index was last saved. Saving after each would take quadratic time. */
const LEAST_BATCH = 10;
const NOT_YET = "It has not been fetched yet.";

export interface AttachmentRun {
  store: Store;
  forge: Forge;
  connection: Connection;
  signal: AbortSignal;
  warn(message: string): void;
}

/** One upload, with every way in which it is linked. */
interface Wanted {
  upload: Upload;
  stem: string;
  links: [string, ...string[]];
}

function groupByUpload(links: Iterable<string>, uploads: Uploads): Wanted[] {
  const byId = new Map<string, Wanted>();
  for (const link of links) {
    const upload = uploads.find(link);
    if (!upload) continue;
    const wanted = byId.get(upload.id);
    if (wanted) wanted.links.push(link);
    else byId.set(upload.id, { upload, stem: stemOf(upload), links: [link] });
  }
  return [...byId.values()];
}

/** Brings the index in line with the links and the disk, and gives the uploads that the mirror lacks. */
function enterLinks(dir: string, index: Map<string, Attachment>, wanted: readonly Wanted[]): Wanted[] {
  const onDisk = new Map<string, Attachment>();
  for (const [link, entry] of index) {
    index.set(link, { ...entry, unlinked: true });
    if (!("file" in entry)) continue;
    if (unlessMissing(() => lstatSync(join(dir, entry.file)))?.size === entry.bytes)
      onDisk.set(entry.file.replace(/\..*/, ""), entry);
  }
  for (const { stem, links } of wanted) {
    for (const link of links) {
      const before = index.get(link);
      const gap = before && "unavailable" in before ? before : { unavailable: NOT_YET };
      index.set(link, { ...(onDisk.get(stem) ?? gap), unlinked: undefined });
    }
  }
  return wanted.filter(({ stem }) => !onDisk.has(stem));
}

/** Tells `record` how each went. It gives the error that made it stop early, if one did. */
async function fetchAll(
  { store, signal }: AttachmentRun,
  due: readonly Wanted[],
  record: (wanted: Wanted, outcome: Attachment | Error) => Promise<void>,
): Promise<unknown> {
  const queue = due.values();
  let streak = 0;
  let stop: unknown;
  async function work(): Promise<void> {
    for (const wanted of queue) {
      if (stop) return;
      const outcome = await fetchUpload(store, wanted.upload, wanted.links[0]).catch((error: Error) => error);
      if (outcome instanceof Error) {
        signal.throwIfAborted();
        // These say nothing about the file, and the next one would fare no better.
        const isGeneral = ["ERR_RATE_LIMITED", "ERR_WRITE", "ERR_NO_ACCESS"].includes(codeOf(outcome) ?? "");
        if (isGeneral || (outcome as { status?: number }).status === 429) return void (stop = outcome);
      }
      streak = isTransient(outcome) ? streak + 1 : 0;
      if (streak >= OUTAGE_STREAK) stop = outcome;
      await record(wanted, outcome);
    }
  }
  await settleAll(Array.from({ length: DOWNLOADS_AT_ONCE }, work));
  return stop;
}

/**
 * Saves the uploads that the mirror's texts link to and that it lacks, and says whether it saved any.
 * A download that fails is a gap in the index and a warning. `retryAll` asks for every gap again now.
 */
export async function saveAttachments(run: AttachmentRun, retryAll = false): Promise<boolean> {
  const { store, connection } = run;
  const uploads = connection.uploads?.();
  if (!uploads) return false;
  const links = await linkedUploads(store, run.forge.normaliser, uploads, run.signal);
  const index = readAttachments(store.dir);
  const retries = new Retries(store.cache, uploads.hasToken);
  const { now } = connection.usage();
  const lacking = enterLinks(store.dir, index, groupByUpload(links, uploads));
  const due = lacking.filter(({ stem }) => retryAll || retries.isDue(stem, now));
  const saveIndex = (): Promise<void> => store.put(ATTACHMENTS_INDEX, attachmentIndex(index));
  let [saved, failed] = [0, 0];
  let saving = Promise.resolve();

  async function record({ stem, links: written }: Wanted, outcome: Attachment | Error): Promise<void> {
    const entry = outcome instanceof Error ? { unavailable: printable(messageOf(outcome), 300) } : outcome;
    for (const link of written) index.set(link, entry);
    if (outcome instanceof Error) {
      failed++;
      return retries.failed(stem, outcome, now);
    }
    retries.succeeded(stem);
    if (++saved % Math.max(LEAST_BATCH, Math.ceil(index.size / 100)) === 0)
      await (saving = saving.then(saveIndex));
  }

  try {
    const stop = await fetchAll(run, due, record);
    if (stop) run.warn(`Some attachments are left for the next run. ${printable(messageOf(stop), 300)}`);
  } finally {
    if (due.length > 0) retries.save();
    await saveIndex();
  }
  if (failed > 0)
    run.warn(
      `${failed} ${failed === 1 ? "attachment is" : "attachments are"} unavailable. ${ATTACHMENTS_INDEX} says why.`,
    );
  return saved > 0;
}
