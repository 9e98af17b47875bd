// `attachments/index.json`: what became of each link to an upload.
import { join } from "node:path";
import { isRecord, readIntactJson } from "../json.js";

export const ATTACHMENTS_DIRECTORY = "attachments";
export const ATTACHMENTS_INDEX = `${ATTACHMENTS_DIRECTORY}/index.json`;

export interface SavedAttachment {
  /** Relative to the mirror. */
  file: string;
  sha256: string;
  bytes: number;
  content_type: string;
}

export type Attachment = (SavedAttachment | { unavailable: string }) & {
  /** No text links to it any more. Like the text that was erased, it is kept and never published. */
  unlinked?: true;
};

/** A cloned mirror is a stranger's, and its index must not name a file elsewhere. */
const SAFE_FILE = /^attachments\/[\da-f]{64}(\.[a-z\d]{1,5})?$/;

function isAttachment(entry: unknown): entry is Attachment {
  if (!isRecord(entry)) return false;
  const { file, sha256, bytes, content_type: type, unavailable } = entry;
  if (file === undefined) return typeof unavailable === "string";
  const isTyped = typeof sha256 === "string" && typeof bytes === "number" && typeof type === "string";
  return isTyped && typeof file === "string" && SAFE_FILE.test(file);
}

/** By link, as the text writes it. Empty if the mirror has none. */
export function readAttachments(dir: string): Map<string, Attachment> {
  const index = readIntactJson(join(dir, ATTACHMENTS_INDEX));
  const entries = Object.entries(isRecord(index) ? index : {});
  return new Map(entries.filter((pair): pair is [string, Attachment] => isAttachment(pair[1])));
}

/** The content of the index file, in an order that keeps its history quiet. */
export function attachmentIndex(attachments: Iterable<[string, Attachment]>): Record<string, Attachment> {
  return Object.fromEntries([...attachments].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The index as it may leave the machine. Only the files that it names may go with it. */
export function publishableAttachments(dir: string): Record<string, Attachment> {
  return attachmentIndex([...readAttachments(dir)].filter(([, { unlinked }]) => !unlinked));
}

/** The reason of the gap that stands for all the uploads that a mirror lacks. */
export function notSaved(count: number): string {
  return `${count} linked ${count === 1 ? "file is" : "files are"} not saved. ${ATTACHMENTS_INDEX} says why.`;
}

/** A link without its query and fragment. A query can hold a signature, which is a credential. */
export function bareLink(link: string): string {
  return link.replace(/[?#].*/s, "");
}

/** Looks a link up, also after a Markdown renderer has percent-encoded it. */
export function findAttachment(
  attachments: ReadonlyMap<string, Attachment>,
  link: string,
): Attachment | undefined {
  const bare = bareLink(link);
  try {
    return attachments.get(bare) ?? attachments.get(decodeURI(bare));
  } catch {
    // It has a percent sign that starts no escape.
    return undefined;
  }
}
