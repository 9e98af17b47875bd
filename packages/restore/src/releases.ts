// A mirror's releases with their files, whatever they are restored into.
import { loose, readReleaseFiles, type LocalFile, type ReleaseFile, type ReleaseNotes } from "@x/format";
import { gap } from "./gaps.js";
import { escaped } from "./links.js";
import type { Source } from "./source.js";

const ATTACHMENTS_TAG = "restored-attachments";

/** The release that holds the attachments, on a target that has no other place for them. */
export const ATTACHMENTS_RELEASE = {
  name: "Attachments",
  body: "These are the files that were attached to issues and comments. Deleting this release breaks their links.",
  draft: false,
  prerelease: true,
};

export interface SourceRelease extends ReleaseNotes {
  /** `file` is relative to the mirror. */
  files: (LocalFile & { file: string })[];
  /** Names the files that the mirror does not have. */
  remark: string | false;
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

/** The tag of the nth release for attachments, counted from 0. */
export function attachmentsTag(source: Source, nth = 0): string {
  // A project that was restored before has such a release already, and its texts link to that.
  const earlier = listed(source).filter(({ tag }) => tag.startsWith(ATTACHMENTS_TAG)).length + nth;
  return earlier > 0 ? `${ATTACHMENTS_TAG}-${earlier + 1}` : ATTACHMENTS_TAG;
}

/** A tag can have only one release. Drafts may share theirs or have none, and then get one made up. */
function withOwnTags<T extends ReleaseNotes>(all: readonly T[]): T[] {
  const taken = new Set([""]);
  return all
    .toSorted((a, b) => Number(a.draft) - Number(b.draft))
    .map((release, at) => {
      const tag = taken.has(release.tag.toLowerCase()) ? `${release.tag || "draft"}-${at + 1}` : release.tag;
      taken.add(tag.toLowerCase());
      return { ...release, tag, name: release.name || tag };
    });
}

export function releasesIn(source: Source): { releases: SourceRelease[]; gaps: string[] } {
  const index = readReleaseFiles(source.dir);
  let lacking = 0;
  const releases = withOwnTags(listed(source)).map((release) => {
    const [files, links] = [new Array<SourceRelease["files"][number]>(), new Array<string>()];
    for (const { id, name, url, isLink } of release.files) {
      const entry = index.get(id);
      const file = entry && "file" in entry ? entry.file : undefined;
      const saved = file && source.savedFile(file);
      if (saved) files.push({ ...saved, name, file, contentType: "application/octet-stream" });
      else links.push(`[${escaped(name)}](<${url.replace(/[<>\s]/g, encodeURIComponent)}>)`);
      if (!saved && !isLink && !(entry && "link" in entry)) lacking++;
    }
    return { ...release, files, remark: links.length > 0 && `Files that are elsewhere: ${links.join(", ")}` };
  });
  return {
    releases,
    gaps: gap("Release files that the mirror lacks, and that will be links to the old forge", lacking),
  };
}
