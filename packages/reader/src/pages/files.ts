// A review's diff, with its threads in place.
import {
  describeModes,
  describeNoPatch,
  describeSince,
  lacksPatches,
  groupSteps,
  patchLines,
  plural,
  type Diff,
  type DiffFile,
  type StepGroup,
} from "@x/briefing";
import { line, markup, type Content, type Html } from "@x/briefing/html";
import { empty, notices, pill } from "./parts.js";
import { patchHtml } from "./patch.js";
import type { StepRenderer } from "./steps.js";

/** A longer patch starts folded, unless somebody has commented on it. */
const UNFOLDED_LINES = 1000;

function counts(files: readonly DiffFile[]): Html {
  const sum = (field: "additions" | "deletions"): number => files.reduce((n, file) => n + file[field], 0);
  return markup`<span class="added">+${sum("additions")}</span> <span class="removed">−${sum("deletions")}</span>`;
}

/** `unplaced` loses each thread that finds its line here. */
function fileHtml(
  file: DiffFile,
  at: number,
  renderer: StepRenderer,
  unplaced: Map<unknown, StepGroup>,
): Html {
  const lines = patchLines(file);
  const parts: Content[] = [];
  let from = 0;
  for (const [index, each] of lines.entries()) {
    const threads = each.threads.filter(([first]) => unplaced.delete(first));
    if (threads.length === 0) continue;
    parts.push(
      patchHtml(lines.slice(from, index + 1)),
      threads.map((thread) => renderer.group(thread, false)),
    );
    from = index + 1;
  }
  const isUnfolded = lines.length <= UNFOLDED_LINES || parts.length > 0;
  return markup`<details class="file" id="file-${at + 1}"${isUnfolded && markup` open`}><summary class="stop">
    ${file.previous_path && markup`<code>${line(file.previous_path)}</code> → `}<code>${line(file.path)}</code>
    ${file.status !== "modified" && pill("grey", file.status)} ${file.modes && pill("grey", describeModes(file.modes))} ${counts([file])}</summary>
    ${parts}${patchHtml(lines.slice(from))}${lines.length === 0 && markup`<p class="soft">${describeNoPatch(file)}</p>`}</details>`;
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
  const onCode = groupSteps(conversation.filter(({ thread }) => thread?.path));
  const unplaced = new Map(onCode.map((thread) => [thread[0], thread]));
  const diffs = files.map((file, at) => fileHtml(file, at, renderer, unplaced));
  const index = files.map(
    (file, at) =>
      markup`<li><a href="#file-${at + 1}">${line(file.path) || "(no name)"}</a> ${counts([file])}</li>`,
  );
  const elsewhere = Array.from(unplaced.values(), (thread) => renderer.group(thread));
  return markup`${about}${codeGap && lacksPatches(files) && notices([codeGap])}<details><summary>${plural(files.length, "file")} changed, ${counts(files)}</summary><ul class="file-list">${index}</ul></details>
    ${diffs}${elsewhere.length > 0 && markup`<h2>Threads on code that this diff does not show</h2>${elsewhere}`}`;
}
