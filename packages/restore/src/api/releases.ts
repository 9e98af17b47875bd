// What the mirror's releases become on a target that is written to through its API.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { LocalFile, ReleaseNotes, TargetRules } from "@x/format";
import { ATTACHMENTS_RELEASE, type SourceRelease } from "../releases.js";
import { code } from "../remarks.js";
import type { PlannedCode } from "./code.js";
import { shortHash } from "./markers.js";
import { byline, type Wording } from "./wording.js";

const NOTES_FILE = "release-notes.md";

export interface PlannedRelease extends ReleaseNotes {
  files: readonly LocalFile[];
}

export interface ReleaseContext {
  rules: TargetRules;
  wording: Wording;
  code: PlannedCode;
  scratchDir: string;
}

export function plannedRelease(release: SourceRelease, context: ReleaseContext): PlannedRelease {
  const { rules, wording, scratchDir } = context;
  const draft = release.draft && rules.hasDraftReleases;
  const tag = context.code.releaseTag(release.tag, draft);
  const id = shortHash(`release ${tag}`);
  const [first = "", ...more] = wording.parts(release.body, [release.remark], {
    maxBytes: rules.maxReleaseNotesBytes,
  });
  const files: LocalFile[] = [...release.files];
  // A release has no comments that could hold the rest.
  if (more.length > 0) {
    const path = join(scratchDir, id);
    writeFileSync(path, release.body);
    files.push({
      path,
      name: NOTES_FILE,
      bytes: Buffer.byteLength(release.body),
      contentType: "text/markdown",
    });
  }
  const remarks = [
    tag !== release.tag && `Its tag was ${code(release.tag)}, which the backup did not have.`,
    more.length > 0 && `These notes are cut. The file ${NOTES_FILE} has them whole.`,
  ];
  const firstLine = byline(
    release.author,
    `${release.draft ? "drafted" : "published"} this release`,
    release.at,
  );
  return {
    ...release,
    tag,
    draft,
    name: wording.title(release.name),
    body: wording.marked({ id }, firstLine, first, remarks),
    files,
  };
}

/** Holds attachments, on a target that has no other place for them. */
export function releaseFor(
  files: readonly LocalFile[],
  wanted: string,
  { wording, code: planned }: ReleaseContext,
): PlannedRelease {
  const tag = planned.releaseTag(wanted, false);
  const body = wording.marked({ id: shortHash(`release ${tag}`) }, ATTACHMENTS_RELEASE.body, "");
  return { ...ATTACHMENTS_RELEASE, tag, body, author: null, at: null, files };
}
