import { posix } from "node:path";
import {
  findAttachment,
  readAttachments,
  type Attachment,
  type Item,
  type LocalFile,
  type SavedAttachment,
} from "@x/format";
import { gap } from "./gaps.js";
import type { Source } from "./source.js";

const ENDINGS: Record<string, string | undefined> = {
  "image/png": ".png",
  "image/jpeg": ".jpg",
  "image/gif": ".gif",
  "image/webp": ".webp",
  "image/svg+xml": ".svg",
  "video/mp4": ".mp4",
  "video/quicktime": ".mov",
  "video/webm": ".webm",
};

export interface LinkedFile extends LocalFile {
  /** Relative to the mirror. */
  file: string;
  /** Where it was on the source. */
  address: string;
}

/** Takes an attachment up only when a restored text links to it, so that none of another text gets out. */
export class Attachments {
  /** By name, in the order of their first links. A name begins with its file's hash, and no forge changes it. */
  readonly linked = new Map<string, LinkedFile>();
  readonly #lacking = new Set<string>();
  readonly #source: Source;
  readonly #index: Map<string, Attachment>;
  /** The index may know an upload only by its whole address, where a text has just "attachments/ID". */
  readonly #byRelativeAddress = new Map<string, Attachment>();
  /** By the file in the mirror, which several addresses may lead to. */
  readonly #givenNames = new Map<string, string>();

  constructor(source: Source) {
    this.#source = source;
    this.#index = readAttachments(source.dir);
    for (const [link, entry] of this.#index)
      for (const [, address = ""] of link.matchAll(/\/(?=(attachments\/.*))/g))
        if (!this.#byRelativeAddress.has(address)) this.#byRelativeAddress.set(address, entry);
  }

  get gaps(): string[] {
    return gap(
      "Attachments that the mirror lacks, and that will not open without the old forge",
      this.#lacking.size,
    );
  }

  /** The address of an attached file need not have its name. */
  learnNames({ attached = [], entries }: Item): void {
    for (const { url, name } of [...attached, ...entries.flatMap((entry) => entry.attached ?? [])]) {
      const entry = this.#find(url);
      if (entry && "file" in entry && !this.#givenNames.has(entry.file))
        this.#givenNames.set(entry.file, name);
    }
  }

  /** Undefined if the address leads to no file that the mirror has. */
  nameOf(address: string): string | undefined {
    const entry = this.#find(address);
    const name = entry && "file" in entry ? this.#add(address, entry) : undefined;
    if (name === undefined && (entry || this.#source.normaliser.uploadSign?.test(address)))
      this.#lacking.add(address);
    return name;
  }

  #find(address: string): Attachment | undefined {
    return findAttachment(this.#index, address) ?? this.#byRelativeAddress.get(address);
  }

  #add(address: string, { file, content_type: type }: SavedAttachment): string | undefined {
    // The first name stays, since a text must come out the same each time that it is made.
    const known = this.#givenNames.get(file) ?? address.replace(/[?#].*/s, "");
    this.#givenNames.set(file, known);
    const given = posix
      .basename(known)
      .replace(/[^\w.-]|\.(?=\.|$)/g, "_")
      .slice(-80);
    const contentType = /^[\w.+-]+\/[\w.+-]+/.exec(type)?.[0] ?? "application/octet-stream";
    const ending = posix.extname(given) ? "" : (ENDINGS[contentType] ?? posix.extname(file));
    const name = `${posix.basename(file).slice(0, 12)}-${given}${ending}`;
    if (this.linked.has(name)) return name;
    const saved = this.#source.savedFile(file);
    if (saved) this.linked.set(name, { ...saved, name, contentType, file, address });
    return saved && name;
  }
}
