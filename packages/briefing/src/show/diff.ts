import type { ChangedFile } from "@x/mirror/read";
import { BriefingError } from "../errors.js";
import { nearest } from "../nearest.js";
import type { Mirror } from "../source/mirror.js";
import { show, type Conversation } from "./show.js";
import { groupSteps, type StepGroup } from "./steps.js";

export interface DiffFile extends ChangedFile {
  threads: StepGroup[];
}

export interface Diff extends Omit<Conversation, "diff"> {
  /** Null if they are not mirrored. */
  files: DiffFile[] | null;
}

export interface PatchLine {
  /** A "note" is a remark of the diff itself, such as that a file ends without a line break. */
  type: "hunk" | "added" | "removed" | "context" | "note";
  /** Without the leading "+", "-" or space. */
  text: string;
  old: number | null;
  new: number | null;
  threads: StepGroup[];
}

function byKey(
  threads: readonly StepGroup[],
  keyOf: (thread: StepGroup) => string,
): Map<string, StepGroup[]> {
  const groups = new Map<string, StepGroup[]>();
  for (const thread of threads) groups.set(keyOf(thread), [...(groups.get(keyOf(thread)) ?? []), thread]);
  return groups;
}

/** The changed files of a conversation that was read with `diff`, each with its threads. */
export function filesOf({ diff: files, conversation }: Conversation): DiffFile[] | null {
  const onCode = groupSteps(conversation.filter(({ thread }) => thread?.path));
  const byPath = byKey(onCode, ([{ thread }]) => thread?.path ?? "");
  const threadsOf = ({ path, previous_path }: ChangedFile): StepGroup[] =>
    [...new Set([previous_path ?? path, path])].flatMap((each) => byPath.get(each) ?? []);
  return files?.map((file) => ({ ...file, threads: threadsOf(file) })) ?? null;
}

/** A review's changed files, or only the one at `path`. */
export function diff(mirror: Mirror, reference: string, { path }: { path?: string } = {}): Diff {
  const item = show(mirror, reference, { diff: true });
  const name = `${item.source}${item.reference}`;
  if (!item.review) {
    throw new BriefingError(
      "ERR_BAD_ARGUMENT",
      `${name} has no diff.`,
      "Only a pull or merge request has one.",
    );
  }
  const all = filesOf(item);
  if (path === undefined || all === null) return { ...item, files: all };
  const files = all.filter((file) => file.path === path || file.previous_path === path);
  if (files.length > 0) return { ...item, files };
  const paths = all.map((file) => file.path);
  const meant = paths.find((each) => each.endsWith(`/${path}`)) ?? nearest(path, paths);
  const hint =
    meant === undefined ? "Leave the path out to see which files it changes." : `Did you mean "${meant}"?`;
  throw new BriefingError("ERR_BAD_ARGUMENT", `${name} does not change "${path}".`, hint);
}

const TYPES: Record<string, PatchLine["type"] | undefined> = { "+": "added", "-": "removed", "\\": "note" };

/** Numbers a patch's lines, and gives each the threads that are on it. An outdated thread is on no line. */
export function patchLines({
  patch,
  threads = [],
}: {
  patch: string | null;
  threads?: StepGroup[];
}): PatchLine[] {
  const current = threads.filter(([{ thread }]) => !thread?.outdated);
  const byLine = byKey(current, ([{ thread }]) => `${thread?.side ?? "new"} ${thread?.line ?? ""}`);
  const next = { old: 0, new: 0 };
  return (patch ? patch.replace(/\n$/, "").split("\n") : []).map((line) => {
    const [, oldStart, newStart] = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line) ?? [];
    const type = oldStart === undefined ? (TYPES[line.charAt(0)] ?? "context") : "hunk";
    if (type === "hunk") Object.assign(next, { old: Number(oldStart), new: Number(newStart) });
    if (type === "hunk" || type === "note") return { type, text: line, old: null, new: null, threads: [] };
    const old = type === "added" ? null : next.old++;
    const now = type === "removed" ? null : next.new++;
    const here =
      byLine.size > 0
        ? [`old ${old ?? "-"}`, `new ${now ?? "-"}`].flatMap((key) => byLine.get(key) ?? [])
        : [];
    return { type, text: line.slice(1), old, new: now, threads: here };
  });
}
