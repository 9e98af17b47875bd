import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import { findAttachment, readAttachments, type Attachment } from "@x/format";

/** The formats that a browser shows but never runs. SVG is not one of them. */
const MEDIA_TYPES = new Map([
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["gif", "image/gif"],
  ["webp", "image/webp"],
  ["avif", "image/avif"],
  ["mp4", "video/mp4"],
  ["mov", "video/quicktime"],
  ["webm", "video/webm"],
]);
const ANY_BYTES = "application/octet-stream";

export interface SavedFile {
  /** Its name on the site: its digest, and an ending that makes a browser either show or download it. */
  id: string;
  /** Where it is on disk. */
  path: string;
  type: string;
  /** What to call a download. */
  name: string;
  as: "image" | "video" | "download";
}

/** Some forges call every upload mere bytes, and then the name has to tell. */
function mediaEnding(contentType: string | null, name: string): string | undefined {
  const type = contentType?.split(";")[0]?.toLowerCase() ?? ANY_BYTES;
  const ending = posix.extname(name).slice(1).toLowerCase();
  return [...MEDIA_TYPES].find((each) => (type === ANY_BYTES ? each[0] === ending : each[1] === type))?.[0];
}

/** One mirror's saved attachments. Their index is read when the first is asked for. */
export class Attachments {
  readonly #dir: string;
  #index: Map<string, Attachment> | undefined;

  constructor(dir: string) {
    this.#dir = dir;
  }

  forLink(link: string): SavedFile | undefined {
    return this.#saved(link, findAttachment(this.#entries, link));
  }

  byId(id: string): SavedFile | undefined {
    return [...this.#entries]
      .filter(([, entry]) => "sha256" in entry && id.startsWith(entry.sha256))
      .map(([link, entry]) => this.#saved(link, entry))
      .find((file) => file?.id === id);
  }

  get #entries(): Map<string, Attachment> {
    return (this.#index ??= readAttachments(this.#dir));
  }

  #saved(link: string, entry: Attachment | undefined): SavedFile | undefined {
    if (!entry || !("file" in entry) || !/^[\da-f]{64}$/.test(entry.sha256)) return undefined;
    const path = join(this.#dir, entry.file);
    // A mirror that was cloned from a stranger could hold links to any file of this machine.
    const stats = (each: string) => lstatSync(each, { throwIfNoEntry: false });
    if (!stats(join(path, ".."))?.isDirectory() || !stats(path)?.isFile()) return undefined;
    const name = posix.basename(link.replace(/[?#].*/s, ""));
    const ending = mediaEnding(entry.content_type, name) ?? "bin";
    const type = MEDIA_TYPES.get(ending) ?? ANY_BYTES;
    const as = type === ANY_BYTES ? "download" : type.startsWith("image/") ? "image" : "video";
    return { id: `${entry.sha256}.${ending}`, path, type, name, as };
  }
}
