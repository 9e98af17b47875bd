import { messageOf } from "../errors.js";
import type { Normaliser } from "../model.js";
import { endsRun } from "../parts.js";
import { settleAll } from "../settle.js";
import type { Store } from "../store/store.js";
import { printable } from "../text.js";
import { isIntact } from "./check.js";
import { fetchUpload, findUnentered, stemOf } from "./fetch.js";
import { attachmentIndex, ATTACHMENTS_INDEX, readAttachments, type Attachment } from "./index-file.js";
import { isThrottle, mayPass, Retries } from "./retries.js";
import { linkedUploads } from "./scan.js";
import type { Upload, Uploads } from "./uploads.js";

const DOWNLOADS_AT_ONCE = 8;
/** After this many timeouts or 5xx in a row, the host is down and the rest waits for the next run. */
const OUTAGE_STREAK = 10;
const NOT_YET = "It has not been fetched yet.";
const DAMAGED = "The saved file is missing or damaged.";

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
  /** Check every file's digest, and ask for every gap again now. */
  thorough: boolean;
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
function enterLinks(
  dir: string,
  index: Map<string, Attachment>,
  wanted: readonly Wanted[],
  deep: boolean,
): Wanted[] {
  // By link and by stem: a rename of the project can change an upload's id, and a new link can name a saved file.
  const onDisk = new Map<string, Attachment>();
  for (const [link, entry] of index) {
    index.set(link, { ...entry, unlinked: true });
    if ("file" in entry && isIntact(dir, entry, deep))
      onDisk.set(link, entry).set(entry.file.replace(/\..*/, ""), entry);
  }
  return wanted.filter(({ stem, links }) => {
    const before = links.map((link) => index.get(link)).find(Boolean) ?? { unavailable: NOT_YET };
    const unavailable = "unavailable" in before ? before.unavailable : DAMAGED;
    const entered = [stem, ...links].map((key) => onDisk.get(key)).find(Boolean);
    const saved = entered ?? (unavailable === NOT_YET ? findUnentered(dir, stem) : undefined);
    for (const link of links) index.set(link, { ...(saved ?? { unavailable }), unlinked: undefined });
    return !saved;
  });
}

/** Tells `record` how each went. It stops early once the next download would fare no better. */
async function fetchAll(
  { store, signal }: AttachmentRun,
  due: readonly Wanted[],
  record: (wanted: Wanted, outcome: Attachment | Error) => void,
): Promise<void> {
  const queue = due.values();
  let streak = 0;
  let isStopped = false;
  async function work(): Promise<void> {
    for (const wanted of queue) {
      if (isStopped) return;
      const outcome = await fetchUpload(store, wanted.upload, wanted.links[0]).catch(
        (error: unknown) => error as Error,
      );
      if (outcome instanceof Error) signal.throwIfAborted();
      streak = mayPass(outcome) ? streak + 1 : 0;
      isStopped ||= streak >= OUTAGE_STREAK || endsRun(outcome) || isThrottle(outcome);
      record(wanted, outcome);
    }
  }
  await settleAll(Array.from({ length: DOWNLOADS_AT_ONCE }, work));
}

/** Saves the uploads that the mirror's texts link to, and gives the number that it still lacks. */
export async function saveAttachments(
  run: AttachmentRun,
  { download, thorough }: DownloadPolicy,
): Promise<number> {
  const { store, uploads, now } = run;
  const links = await linkedUploads(store, run.normaliser, uploads, run.signal);
  const index = readAttachments(store.dir);
  const retries = new Retries(store.cache, uploads.hasToken);
  const lacking = enterLinks(store.dir, index, groupByUpload(links, uploads), thorough);
  // Those that failed before go last, so that a run which stops early still gets to new ones.
  const due = lacking
    .filter(({ stem }) => download && (thorough || retries.isDue(stem, now)))
    .sort((a, b) => retries.triesOf(a.stem) - retries.triesOf(b.stem));
  let saved = 0;

  function record({ stem, links: written }: Wanted, outcome: Attachment | Error): void {
    const entry = outcome instanceof Error ? { unavailable: printable(messageOf(outcome), 300) } : outcome;
    for (const link of written) index.set(link, entry);
    if (outcome instanceof Error) retries.failed(stem, outcome, now);
    else {
      retries.succeeded(stem);
      saved++;
    }
  }

  try {
    await fetchAll(run, due, record);
  } finally {
    if (due.length > 0) retries.save();
    await store.put(ATTACHMENTS_INDEX, attachmentIndex(index));
  }
  return lacking.length - saved;
}
