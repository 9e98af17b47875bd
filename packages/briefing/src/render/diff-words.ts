// What every view says about a diff. The strings still hold strangers' text.
import type { ChangedFile, NumberedLine } from "@x/format";
import { describeEmptyPush, type Since } from "../code/since.js";
import type { Suggestion } from "../show/suggestions.js";
import { names, when } from "../words.js";

const MODES: Record<string, string | undefined> = {
  "100644": "plain file",
  "100755": "executable",
  "120000": "symbolic link",
  "160000": "submodule",
};

/** Such as "executable", or "plain file to symbolic link". */
export function describeModes(modes: readonly string[]): string {
  return [...new Set(modes.flatMap((mode) => MODES[mode] ?? []))].join(" to ");
}

/** Why a file has no patch. */
export function describeNoPatch({ no_patch, status, additions, deletions }: ChangedFile): string {
  if (no_patch === "binary") return "It is a binary file.";
  if (no_patch)
    return {
      renamed: "Only its name changed.",
      modified: "Only its mode changed.",
      added: "It is empty.",
      removed: "It was empty.",
    }[status];
  return additions + deletions > 0
    ? "Its patch is not mirrored."
    : "The forge gave no patch for it, and counts no changed line.";
}

/** What stands above the lines of a suggestion. These words are all ours. */
export function describeSuggestion({ start_line: start, line, removed, added, applied }: Suggestion): string {
  const lines =
    start === line ? `line ${line}` : `lines ${Math.min(start, line)} to ${Math.max(start, line)}`;
  const what = `Suggested ${added.length > 0 ? "change to" : "removal of"} ${lines}${applied ? ", applied" : ""}`;
  if (removed) return what;
  return `${what} (the mirror does not know the ${start === line ? "line that goes" : "lines that go"})`;
}

const SIGNS = { added: "+", removed: "-", context: " ", hunk: "", note: "" };

/** Lines as a patch writes them. */
export function patchText(lines: readonly NumberedLine[]): string {
  return lines.map(({ type, text }) => SIGNS[type] + text).join("\n");
}

/** Whether the mirrored code would show more of a diff. */
export function lacksPatches(files: readonly ChangedFile[] | null): boolean {
  return !files?.length || files.some(({ patch, no_patch }) => patch === null && !no_patch);
}

function whyWhole({ by, at }: Since): string {
  if (at !== null) return `It is not known to have had a head at ${when(at)}`;
  return by === "review" ? "The forge does not tell which head you reviewed" : "You have not reviewed it";
}

/** What a comparison with an earlier head shows, in whole sentences. `files` are those that are shown. */
export function describeSince(since: Since, files: readonly unknown[] | null): string[] {
  const { by, at, from, to, estimated, rebased, rewritten, conflicts, changed_files: count } = since;
  if (from === null) return [`${whyWhole(since)}, so this is its whole diff.`];
  const start = { review: "your review", word: "your last comment", hash: from.slice(0, 7), time: when(at) }[
    by
  ];
  const span = `since ${start} (${from.slice(0, 7)} to ${to.slice(0, 7)})`;
  const unchanged = `${describeEmptyPush(since).replace("o", "O")} ${span}: nothing else changed.`;
  const move = rewritten
    ? "It was rebased, and what its base brought"
    : "Its base was merged in, and what that brought";
  const changed = `Changes ${span}.${rebased ? ` ${move} is left out.` : ""}`;
  return [
    from === to ? `Nothing was pushed since ${start}.` : count + conflicts.length > 0 ? changed : unchanged,
    count > 0 && files?.length === 0 ? "None of them is in that file." : "",
    conflicts.length > 0
      ? `There were conflicts in ${names(conflicts)}. Each patch shows what was chosen, and its removed lines show both sides where lines conflicted.`
      : "",
    estimated
      ? "The forge does not tell when those commits were pushed, so they count by their own dates."
      : "",
  ].filter(Boolean);
}
