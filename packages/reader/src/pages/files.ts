// A review's diff, with its threads in place.
import {
  describeModes,
  describeNoPatch,
  describeSince,
  lacksPatches,
  patchLines,
  plural,
  threadsElsewhere,
  threadsOffLines,
  type Diff,
  type DiffFile,
} from "@x/briefing";
import { line, markup, type Content, type Html } from "@x/briefing/html";
import { empty, notices, pill } from "./parts.js";
import { patchHtml, PatchPainter } from "./patch.js";
import type { StepRenderer } from "./steps.js";

/** A longer patch starts folded, unless somebody has commented on it. */
const UNFOLDED_LINES = 1000;

function counts(files: readonly DiffFile[]): Html {
  const sum = (field: "additions" | "deletions"): number => files.reduce((n, file) => n + file[field], 0);
  return markup`<span class="added">+${sum("additions")}</span> <span class="removed">−${sum("deletions")}</span>`;
}

/** Threads on the whole file stand above its patch, and those on code that it no longer has below. */
function fileHtml(file: DiffFile, at: number, renderer: StepRenderer, painter: PatchPainter): Html {
  const lines = patchLines(file);
  const isUnfolded = lines.length <= UNFOLDED_LINES || file.threads.length > 0;
  // The colours that a page may have are not spent on what starts folded.
  const painted = painter.lines(lines, isUnfolded ? file.path : null);
  const { above, below } = threadsOffLines(file.threads, lines);
  const parts: Content[] = above.map((thread) => renderer.group(thread));
  let from = 0;
  for (const [index, { threads }] of lines.entries()) {
    if (threads.length === 0) continue;
    parts.push(
      patchHtml(painted.slice(from, index + 1)),
      threads.map((thread) => renderer.group(thread, false)),
    );
    from = index + 1;
  }
  parts.push(
    lines.length > 0 ? patchHtml(painted.slice(from)) : markup`<p class="soft">${describeNoPatch(file)}</p>`,
    below.map((thread) => renderer.group(thread)),
  );
  return markup`<details class="file" id="file-${at + 1}"${isUnfolded && markup` open`}><summary class="stop">
    ${file.previous_path && markup`<code>${line(file.previous_path)}</code> → `}<code>${line(file.path)}</code>
    ${file.status !== "modified" && pill("grey", file.status)} ${file.modes && pill("grey", describeModes(file.modes))} ${counts([file])}</summary>
    ${parts}</details>`;
}

export function filesHtml(
  { files, since, conversation, code_gap: codeGap }: Diff,
  renderer: StepRenderer,
): Content {
  const about =
    since &&
    describeSince(since, files).map((sentence) => markup`<p class="notice blue">${line(sentence)}</p>`);
  if (!files?.length) {
    const advice = markup`${line(codeGap ?? "A later sync may bring it.")} Threads on code are in the conversation.`;
    return (
      about ?? (files && !codeGap ? empty("It changes no file", "") : empty("No diff is mirrored", advice))
    );
  }
  const painter = new PatchPainter();
  const diffs = files.map((file, at) => fileHtml(file, at, renderer, painter));
  const index = files.map(
    (file, at) =>
      markup`<li><a href="#file-${at + 1}">${line(file.path) || "(no name)"}</a> ${counts([file])}</li>`,
  );
  const elsewhere = threadsElsewhere({ files, conversation }).map((thread) => renderer.group(thread));
  return markup`${about}${codeGap && lacksPatches(files) && notices([codeGap])}<details><summary>${plural(files.length, "file")} changed, ${counts(files)}</summary><ul class="file-list">${index}</ul></details>
    ${diffs}${elsewhere.length > 0 && markup`<h2>Threads on files that this diff does not show</h2>${elsewhere}`}`;
}
