// Releases, as the importer takes them. It takes no attachments, so those travel as the files of one further release.
import type { Attachments } from "../attachments.js";
import { ATTACHMENTS_RELEASE, type SourceRelease } from "../releases.js";
import type { Output } from "./dump.js";
import type { People } from "./people.js";

/** Empty if no text has an attachment. It has no date, so it gets the project's, and stands at the end of the list. */
export function releaseOfAttachments({ linked }: Attachments, tag: string): SourceRelease[] {
  const author = { login: "forge-sync", role: "bot" } as const;
  const files = [...linked.values()];
  return files.length > 0 ? [{ ...ATTACHMENTS_RELEASE, tag, author, at: null, files, remark: false }] : [];
}

/** Copies its files too. */
export function releaseRow(
  release: SourceRelease,
  output: Output,
  people: People,
  fallbackAt: string,
): object {
  const { tag, name, body, author, at, draft, prerelease, files } = release;
  const created = at ?? fallbackAt;
  const assets = files.map(({ name: fileName, path, file, bytes }) => {
    output.copy(path, file);
    // Without `size` or `download_count`, the importer crashes.
    return { name: fileName, download_url: file, size: bytes, download_count: 0, created };
  });
  return { tag_name: tag, name, body, ...people.as("publisher", author), draft, prerelease, created, assets };
}
