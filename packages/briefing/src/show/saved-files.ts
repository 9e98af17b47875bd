// Where the mirror has saved the uploads that a text links to.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { findAttachment, linksIn, readAttachments, type AttachedFile } from "@x/format";
import type { Mirror } from "../source/mirror.js";

export interface SavedFile {
  /** The link, as the text or the forge writes it. */
  link: string;
  name: string;
  path: string;
}

export type SavedFiles = (text: { body: string; attached?: AttachedFile[] | undefined }) => {
  saved_files?: SavedFile[];
};

/** `root` is what the paths start with, if that is not the mirror's own directory. */
export function savedFilesIn({ dir, assistant }: Mirror, root = dir): SavedFiles {
  const index = readAttachments(dir);
  return ({ body, attached = [] }) => {
    if (index.size === 0) return {};
    // A link that the page hides must not bring its name to an assistant.
    const inText = linksIn(assistant?.visibleProse(body) ?? body).map((url) => ({
      url,
      name: posix.basename(url),
    }));
    const files = new Map<string, SavedFile>();
    for (const { url, name } of [...attached, ...inText]) {
      const entry = findAttachment(index, url);
      if (entry && "file" in entry && !files.has(entry.file) && existsSync(join(dir, entry.file)))
        files.set(entry.file, { link: url, name, path: join(root, entry.file) });
    }
    return files.size > 0 ? { saved_files: [...files.values()] } : {};
  };
}
