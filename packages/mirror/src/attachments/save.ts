import { lstatSync } from "node:fs";
import { join } from "node:path";
import { messageOf, unlessMissing } from "../errors.js";
import type { Normaliser } from "../model.js";
import { endsRun } from "../parts.js";
import { settleAll } from "../settle.js";
import type { Store } from "../store/store.js";
import { printable } from "../text.js";
import { fetchUpload, stemOf } from "./fetch.js";
import { attachmentIndex, ATTACHMENTS_INDEX, readAttachments, type Attachment } from "./index-file.js";
import { isThrottle, mayPass, Retries } from "./retries.js";
import { linkedUploads } from "./scan.js";
import type { Upload, Uploads } from "./uploads.js";

const DOWNLOADS_AT_ONCE = 8;
/** After this many timeouts or 5xx in a row, the host is down and the rest waits for the next run. */
const OUTAGE_STREAK = 10;
/** A kill costs the downloads since the index was last saved. Saving after each would take quadratic time. */
const LEAST_BATCH = 10;
const NOT_YET = "It has not been fetched yet.";

export interface AttachmentRun {
  store: Store;
  normaliser: Normaliser;
  uploads: Uploads;
  signal: AbortSignal;
  now: number;
}

export interface DownloadPolicy {
  /** With false, only the index is brought in line with the texts. */
  download: boolean;
  /** If given, each gap that it lacks is asked for again at once, and added to it. */
  retried?: Set<string> | undefined;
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
  // By link and by stem: a rename of the project can change an upload's id, and a new link can name a saved file.
  const onDisk = new Map<string, Attachment>();
  for (const [link, entry] of index) {
    index.set(link, { ...entry, unlinked: true });
    if ("file" in entry && unlessMissing(() => lstatSync(join(dir, entry.file)))?.size === entry.bytes)
      onDisk.set(link, entry).set(entry.file.replace(/\..*/, ""), entry);
  }
  return wanted.filter(({ stem, links }) => {
    const saved = [stem, ...links].map((key) => onDisk.get(key)).find(Boolean);
    for (const link of links) {
      const before = index.get(link);
      const gap = before && "unavailable" in before ? before : { unavailable: NOT_YET };
      index.set(link, { ...(saved ?? gap), unlinked: undefined });
    }
    return !saved;
  });
}

/** Tells `record` how each went. It stops early once the next download would fare no better. */
async function fetchAll(
  { store, signal }: AttachmentRun,
  due: readonly Wanted[],
  record: (wanted: Wanted, outcome: Attachment | Error) => Promise<void>,
): Promise<void> {
  const queue = due.values();
  let streak = 0;
  let isStopped = false;
  async function work(): Promise<void> {
    for (const wanted of queue) {
      if (isStopped) return;
      const outcome = await fetchUpload(store, wanted.upload, wanted.links[0]).catch((error: Error) => error);
      if (outcome instanceof Error) signal.throwIfAborted();
      streak = mayPass(outcome) ? streak + 1 : 0;
      isStopped ||= streak >= OUTAGE_STREAK || endsRun(outcome) || isThrottle(outcome);
      await record(wanted, outcome);
    }
  }
  await settleAll(Array.from({ length: DOWNLOADS_AT_ONCE }, work));
}

/** Saves the uploads that the mirror's texts link to, and gives the number that it still lacks. */
export async function saveAttachments(
  run: AttachmentRun,
  { download, retried }: DownloadPolicy,
): Promise<number> {
  const { store, uploads, now } = run;
  const links = await linkedUploads(store, run.normaliser, uploads, run.signal);
  const index = readAttachments(store.dir);
  const retries = new Retries(store.cache, uploads.hasToken);
  const lacking = enterLinks(store.dir, index, groupByUpload(links, uploads));
  // Those that failed before go last, so that a run which stops early still gets to new ones.
  const due = lacking
    .filter(({ stem }) => download && (retried ? !retried.has(stem) : retries.isDue(stem, now)))
    .sort((a, b) => retries.triesOf(a.stem) - retries.triesOf(b.stem));
  const saveIndex = (): Promise<void> => store.put(ATTACHMENTS_INDEX, attachmentIndex(index));
  let saved = 0;
  let saving = Promise.resolve();

  async function record({ stem, links: written }: Wanted, outcome: Attachment | Error): Promise<void> {
    const entry = outcome instanceof Error ? { unavailable: printable(messageOf(outcome), 300) } : outcome;
    for (const link of written) index.set(link, entry);
    retried?.add(stem);
    if (outcome instanceof Error) return retries.failed(stem, outcome, now);
    retries.succeeded(stem);
    if (++saved % Math.max(LEAST_BATCH, Math.ceil(index.size / 100)) === 0)
      await (saving = saving.then(saveIndex));
  }

  try {
    await fetchAll(run, due, record);
  } finally {
    if (due.length > 0) retries.save();
    await saveIndex();
  }
  return lacking.length - saved;
}
