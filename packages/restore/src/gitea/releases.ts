// Releases with their files. The importer takes no attachments, so those travel as the files of one further release.
import { posix } from "node:path";
import {
  findAttachment,
  loose,
  readAttachments,
  readReleaseFiles,
  type Attachment,
  type Item,
  type ReleaseFile,
  type ReleaseNotes,
  type SavedAttachment,
} from "@x/format";
import { escaped } from "../links.js";
import { withRemarks } from "../remarks.js";
import type { Source } from "../source.js";
import type { Dump } from "./dump.js";
import type { People } from "./people.js";

const ATTACHMENTS_TAG = "restored-attachments";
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

/** Without `size` or `download_count`, the importer crashes. */
function assetOf(name: string, path: string, size: number, created: string): object {
  return { name, download_url: path, size, download_count: 0, created };
}

/** Each release is read alone, so that a draft's files cannot pass to a release of the same tag. */
function listed(source: Source): (ReleaseNotes & { files: ReleaseFile[] })[] {
  const { releases } = source.normaliser;
  const rows = loose.records(releases && source.file(releases.file));
  return rows.flatMap(
    (row) =>
      releases?.notes?.([row]).map((notes) => ({ ...notes, files: releases.files?.([row]) ?? [] })) ?? [],
  );
}

/** Copies an attachment when a restored text first links to it, so that none of another text gets out. */
export class Attachments {
  /** The uploads that texts link to, and that the mirror lacks. */
  readonly lacking = new Set<string>();
  readonly #index: Map<string, Attachment>;
  readonly #assets = new Map<string, object>();
  readonly #names = new Map<string, string>();
  readonly #dump: Dump;
  readonly #createdAt: string;
  readonly #tag: string;
  readonly #uploadSign: RegExp | undefined;

  /** `createdAt` is the project's, which keeps their release at the end of the list. */
  constructor(source: Source, dump: Dump, createdAt: string) {
    const { dir, normaliser } = source;
    // A project that was restored before has such a release already, and its texts link to that.
    const earlier = listed(source).filter(({ tag }) => tag.startsWith(ATTACHMENTS_TAG)).length;
    this.#tag = earlier > 0 ? `${ATTACHMENTS_TAG}-${earlier + 1}` : ATTACHMENTS_TAG;
    this.#createdAt = createdAt;
    this.#index = readAttachments(dir);
    this.#dump = dump;
    this.#uploadSign = normaliser.uploadSign;
  }

  /** The address of an attached file need not have its name. */
  learnNames({ attached = [], entries }: Item): void {
    for (const { url, name } of [...attached, ...entries.flatMap((entry) => entry.attached ?? [])])
      this.#names.set(url, name);
  }

  /** The server takes a path that starts with a slash to be within the repository, whatever that is called. */
  pathOf(address: string): string | undefined {
    const entry = findAttachment(this.#index, address);
    const name = entry && "file" in entry ? this.#add(address, entry) : undefined;
    if (name === undefined && (entry || this.#uploadSign?.test(address))) this.lacking.add(address);
    return name && `/releases/download/${this.#tag}/${name}`;
  }

  /** Empty if no text has an attachment. */
  release(people: People): Releases["rows"] {
    if (this.#assets.size === 0) return [];
    const body =
      "These are the files that were attached to issues and comments. Deleting this release breaks their links.";
    const texts = {
      tag_name: this.#tag,
      name: "Attachments",
      body,
      ...people.as("publisher", { login: "forge-sync", role: "bot" }),
    };
    return [
      {
        ...texts,
        draft: false,
        prerelease: true,
        created: this.#createdAt,
        assets: [...this.#assets.values()],
      },
    ];
  }

  #add(address: string, { file, sha256, content_type: type }: SavedAttachment): string | undefined {
    const given = posix
      .basename(this.#names.get(address) ?? address.replace(/[?#].*/s, ""))
      .replace(/[^\p{L}\p{N}_.-]/gu, "_")
      .slice(-80);
    const name = `${sha256.replace(/\W/g, "").slice(0, 12)}-${given}${posix.extname(given) ? "" : (ENDINGS[type.split(";")[0] ?? ""] ?? posix.extname(file))}`;
    if (this.#assets.has(name)) return name;
    const size = this.#dump.copy(file, file);
    if (size !== undefined) this.#assets.set(name, assetOf(name, file, size, this.#createdAt));
    return size === undefined ? undefined : name;
  }
}

export interface Releases {
  rows: ({ tag_name: string; draft: boolean } & Record<string, unknown>)[];
  /** How many of their files the mirror lacks. */
  lacking: number;
}

/** A tag can have only one release. Drafts may share theirs or have none, and then get one made up. */
function withOwnTags<T extends ReleaseNotes>(all: readonly T[]): (T & { ownTag: string })[] {
  const taken = new Set([""]);
  return all
    .toSorted((a, b) => Number(a.draft) - Number(b.draft))
    .map((release, at) => {
      const ownTag = taken.has(release.tag.toLowerCase())
        ? `${release.tag || "draft"}-${at + 1}`
        : release.tag;
      taken.add(ownTag.toLowerCase());
      return { ...release, ownTag };
    });
}

export function releasesOf(
  source: Source,
  dump: Dump,
  context: { people: People; link: (text: string) => string; fallbackAt: string },
): Releases {
  const saved = readReleaseFiles(source.dir);
  let lacking = 0;
  const rows = withOwnTags(listed(source)).map(
    ({ ownTag, name, body, author, at, draft, prerelease, files }) => {
      const created = at ?? context.fallbackAt;
      const [assets, links] = [new Array<object>(), new Array<string>()];
      for (const { id, name: fileName, url, isLink } of files) {
        const entry = saved.get(id);
        const size = entry && "file" in entry ? dump.copy(entry.file, entry.file) : undefined;
        if (entry && "file" in entry && size !== undefined)
          assets.push(assetOf(fileName, entry.file, size, created));
        else links.push(`[${escaped(fileName)}](<${url.replace(/[<>\s]/g, encodeURIComponent)}>)`);
        if (size === undefined && !isLink && !(entry && "link" in entry)) lacking++;
      }
      const text = withRemarks(
        [links.length > 0 && `Files that are elsewhere: ${links.join(", ")}`],
        context.link(body),
      );
      return {
        tag_name: ownTag,
        name: name || ownTag,
        body: text,
        ...context.people.as("publisher", author),
        draft,
        prerelease,
        created,
        assets,
      };
    },
  );
  return { rows, lacking };
}
