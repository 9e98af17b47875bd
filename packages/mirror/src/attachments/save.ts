import {
  attachmentIndex,
  ATTACHMENTS_INDEX,
  field,
  isIntact,
  messageOf,
  printable,
  readAttachments,
  type Attachment,
  type Normaliser,
} from "@x/format";
import { endsRun, isTransient } from "../parts.js";
import { pauseForUpload } from "../plan/due.js";
import { settleAll } from "../settle.js";
import type { Store } from "../store/store.js";
import type { DueWork } from "../sync/due-work.js";
import { fetchUpload, findUnentered, stemOf } from "./fetch.js";
import { savingRule, scanLinks } from "./scan.js";
import type { Upload, Uploads } from "./uploads.js";

const DOWNLOADS_AT_ONCE = 8;
/** After this many timeouts or 5xx in a row, the host is down and the rest waits for the next run. */
const OUTAGE_STREAK = 10;
/** Raise the version when a forge learns a new form of address, so that every text is read again. */
const LINKS_CACHE = { name: "attachment-links", version: "2" };
const NOT_YET = "It has not been fetched yet.";
const DAMAGED = "The saved file is missing or damaged.";

export interface AttachmentRun {
  store: Store;
  normaliser: Normaliser;
  uploads: Uploads;
  signal: AbortSignal;
  due: DueWork;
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

export function isThrottle(error: unknown): boolean {
  return field(error, "status") === 429;
}

/** Whether a failure says nothing about the file itself, as a timeout, a spent quota or a full disk. */
export function mayPass(error: unknown): boolean {
  return isTransient(error) || isThrottle(error) || endsRun(error);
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
  wanted: readonly Wanted[],
  record: (wanted: Wanted, outcome: Attachment | Error) => void,
): Promise<void> {
  const queue = wanted.values();
  let streak = 0;
  let isStopped = false;
  async function work(): Promise<void> {
    for (const each of queue) {
      if (isStopped) return;
      const outcome = await fetchUpload(store, each.upload, each.links[0]).catch(
        (error: unknown) => error as Error,
      );
      if (outcome instanceof Error) signal.throwIfAborted();
      streak = mayPass(outcome) ? streak + 1 : 0;
      isStopped ||= streak >= OUTAGE_STREAK || endsRun(outcome) || isThrottle(outcome);
      record(each, outcome);
    }
  }
  await settleAll(Array.from({ length: DOWNLOADS_AT_ONCE }, work));
}

/** Saves the uploads that the mirror's texts link to, and gives the number that it still lacks. */
export async function saveAttachments(
  run: AttachmentRun,
  { download, thorough }: DownloadPolicy,
): Promise<number> {
  const { store, uploads, due, normaliser, signal } = run;
  const accepts = (link: string): boolean => uploads.find(link) !== undefined;
  const bySource = await scanLinks(store, {
    normaliser,
    rule: savingRule(normaliser),
    accepts,
    cache: LINKS_CACHE,
    signal,
  });
  const links = new Set([...bySource.values()].flat());
  const index = readAttachments(store.dir);
  const lacking = enterLinks(store.dir, index, groupByUpload(links, uploads), thorough);
  // What was refused to a visitor may be given to a login, so the failures of each are counted apart.
  const subjectOf = (stem: string): string => (uploads.hasToken ? stem : `${stem} without a token`);
  const triesOf = ({ stem }: Wanted): number => due.find("upload", subjectOf(stem))?.tries ?? 0;
  // Those that failed before go last, so that a run which stops early still gets to new ones.
  const toFetch = lacking
    .filter(({ stem }) => download && (thorough || !due.isWaiting("upload", subjectOf(stem))))
    .sort((a, b) => triesOf(a) - triesOf(b));
  let saved = 0;

  function record({ stem, links: written }: Wanted, outcome: Attachment | Error): void {
    const entry = outcome instanceof Error ? { unavailable: printable(messageOf(outcome), 300) } : outcome;
    for (const link of written) index.set(link, entry);
    if (outcome instanceof Error)
      due.noteFailure("upload", subjectOf(stem), (tries) => pauseForUpload(tries, !mayPass(outcome)));
    else {
      due.remove("upload", subjectOf(stem));
      saved++;
    }
  }

  try {
    await fetchAll(run, toFetch, record);
  } finally {
    await store.put(ATTACHMENTS_INDEX, attachmentIndex(index));
  }
  return lacking.length - saved;
}
