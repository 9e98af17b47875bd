import type { ChangedFile } from "@x/mirror/read";
import { BriefingError } from "../errors.js";
import { nearest } from "../nearest.js";
import type { Mirror } from "../source/mirror.js";
import { byKey } from "./patch.js";
import { show, type Conversation } from "./show.js";
import { groupSteps, type StepGroup } from "./steps.js";

export interface DiffFile extends ChangedFile {
  threads: StepGroup[];
}

export interface Diff extends Omit<Conversation, "diff"> {
  /** Null if they are not mirrored. */
  files: DiffFile[] | null;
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
