// What a file that could not be fetched costs, and when it is asked for again.
import {
  codeOf,
  field,
  messageOf,
  MirrorError,
  printable,
  unlessEmpty,
  type Gap,
  type Kind,
  type SyncMeta,
} from "@x/format";
import type { Listed, Patch, Stored } from "../forge.js";
import { ABSENT, IncompletePart, isTransient } from "../parts.js";
import { isoTime } from "../time.js";
import { pauseAfterFailure } from "./due.js";
import { mergeContent, mergeListRow } from "./merge.js";

const MAX_REASON_LENGTH = 300;

export function reasonOf(error: unknown): string {
  return printable(messageOf(error), MAX_REASON_LENGTH);
}

/** Whether the forge has said no, which it is likely to say again. It now and then refuses a good token, so a 401 is no such answer. */
export function isRefusal(error: Error): boolean {
  const status = field(error, "status");
  return (
    ["ERR_ITEM_MISSING", "ERR_NO_PERMISSION"].includes(codeOf(error) ?? "") ||
    (typeof status === "number" && status !== 401 && !isTransient(error))
  );
}

/** Whether a failure could also mean an outage, or a login that has lost the whole project. */
export function mayConcernProject(error: unknown): boolean {
  const status = field(error, "status");
  return isTransient(error) || status === 401 || status === 403 || codeOf(error) === "ERR_ITEM_MISSING";
}

function gapFor(error: Error, earlier: Gap | undefined, now: number, isUrgent = false): Gap {
  const reason = reasonOf(error);
  if (codeOf(error) === "ERR_NO_PERMISSION") return { reason, lacks_permission: true };
  if (codeOf(error) === "ERR_UNSUPPORTED") return { reason };
  const tries = (earlier?.tries ?? 0) + 1;
  return { reason, tries, retry_at: isoTime(now + pauseAfterFailure(tries, isRefusal(error) && !isUrgent)) };
}

/** The errors of the parts that hold the item's own words. */
export function requiredFailures({ parts }: Kind, { files }: Patch): Error[] {
  return parts.flatMap(({ file, required }) => (required && files[file] instanceof Error ? files[file] : []));
}

/** An item is owed, rather than stored with gaps, when every required part failed outright. A missing permission is no failure. */
function throwIfNothingArrived(kind: Kind, patch: Patch): void {
  const isAnswer = (error: Error): boolean =>
    error instanceof IncompletePart ||
    ["ERR_CONTRADICTED", "ERR_NO_PERMISSION"].includes(codeOf(error) ?? "");
  const failures = requiredFailures(kind, patch).filter((error) => !isAnswer(error));
  if (failures[0] && failures.length === kind.parts.filter(({ required }) => required).length)
    throw failures[0];
}

export interface SortedParts extends Pick<Patch, "watch"> {
  /** By name: the content to write, or `ABSENT`. */
  files: Record<string, unknown>;
  marks: Pick<SyncMeta, "incomplete" | "gaps" | "files">;
}

/** Sorts a forge's answers into files to write and gaps to mark. `item` is the row that a whole fetch was made for. */
export function sortParts(
  { kind, meta, read }: Stored,
  patch: Patch,
  now: number,
  item?: Listed,
): SortedParts {
  throwIfNothingArrived(kind, patch);
  const files: SortedParts["files"] = {};
  const incomplete: NonNullable<SyncMeta["incomplete"]> = {};
  const gaps: NonNullable<SyncMeta["gaps"]> = {};
  const added: string[] = [];
  for (const { file, required, added: isAdded, empty = [] } of kind.parts) {
    const answer = patch.files[file];
    if (answer instanceof Error) {
      incomplete[file] = "unavailable";
      gaps[file] = gapFor(answer, meta?.gaps?.[file], now, required);
      // The earlier content is worth more than none, and the marker says that it is not current.
      if (answer instanceof IncompletePart) files[file] = mergeContent(read(file), answer.content);
      else if (item && file === kind.files[0]) files[file] = mergeListRow(read(file), item);
      else if (!isAdded && read(file) === undefined) files[file] = empty;
    } else if (answer === undefined) {
      if (meta?.incomplete?.[file]) incomplete[file] = meta.incomplete[file];
      if (meta?.gaps?.[file]) gaps[file] = meta.gaps[file];
    } else {
      files[file] = answer;
      if (patch.truncated?.includes(file)) incomplete[file] = "truncated";
    }
    if (isAdded && (file in files ? answer !== ABSENT : read(file) !== undefined)) added.push(file);
  }
  if (kind.files[0] in files && field(files[kind.files[0]], "id") === undefined) {
    throw new MirrorError("ERR_BAD_RESPONSE", `The forge sent something that is no ${kind.noun}.`);
  }
  const marks = {
    incomplete: unlessEmpty(incomplete),
    gaps: unlessEmpty(gaps),
    files: kind.parts.some((part) => part.added) ? added : undefined,
  };
  return { files, marks, watch: patch.watch };
}
