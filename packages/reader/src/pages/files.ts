// A review's diff, with its threads in place.
import {
  filesOf,
  groupSteps,
  patchLines,
  plural,
  type Conversation,
  type DiffFile,
  type StepGroup,
} from "@x/briefing";
import { markup, type Content, type Html } from "../html.js";
import { empty, line, pill } from "./parts.js";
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
  const absence =
    file.status === "renamed"
      ? "Renamed. No change to its text is mirrored."
      : "No diff is mirrored for this file. It may be binary, empty or too large.";
  return markup`<details class="file" id="file-${at + 1}"${isUnfolded && markup` open`}><summary class="stop">
    ${file.previous_path && markup`<code>${line(file.previous_path)}</code> → `}<code>${line(file.path)}</code>
    ${file.status !== "modified" && pill("grey", file.status)} ${counts([file])}</summary>
    ${parts}${patchHtml(lines.slice(from))}${lines.length === 0 && markup`<p class="soft">${absence}</p>`}</details>`;
}

export function filesHtml(item: Conversation, renderer: StepRenderer): Content {
  const files = filesOf(item);
  if (!files?.length) {
    return empty(
      "No diff is mirrored",
      "A later sync may bring it. Threads on code are in the conversation.",
    );
  }
  const onCode = groupSteps(item.conversation.filter(({ thread }) => thread?.path));
  const unplaced = new Map(onCode.map((thread) => [thread[0], thread]));
  const diffs = files.map((file, at) => fileHtml(file, at, renderer, unplaced));
  const index = files.map(
    (file, at) =>
      markup`<li><a href="#file-${at + 1}">${line(file.path) || "(no name)"}</a> ${counts([file])}</li>`,
  );
  const elsewhere = Array.from(unplaced.values(), (thread) => renderer.group(thread));
  return markup`<details><summary>${plural(files.length, "file")} changed, ${counts(files)}</summary><ul class="file-list">${index}</ul></details>
    ${diffs}${elsewhere.length > 0 && markup`<h2>Threads on code that this diff does not show</h2>${elsewhere}`}`;
}
