// What a file that could not be fetched costs, and when it is asked for again.
import { codeOf, messageOf, MirrorError } from "../errors.js";
import { field, unlessEmpty } from "../fields.js";
import type { Patch, Stored } from "../forge.js";
import type { Gap, SyncMeta } from "../format/bundle.js";
import { ABSENT, isTransient } from "../parts.js";
import { printable } from "../text.js";
import { isoTime, WEEK_MS } from "../time.js";

const FIRST_PAUSE_MS = 15 * 60_000;
const MAX_REASON_LENGTH = 300;

export function reasonOf(error: unknown): string {
  return printable(messageOf(error), MAX_REASON_LENGTH);
}

function gapFor(error: Error, earlier: Gap | undefined, now: number): Gap {
  const reason = reasonOf(error);
  if (codeOf(error) === "ERR_NO_PERMISSION") return { reason, lacks_permission: true };
  if (!isTransient(error) && codeOf(error) !== "ERR_CONTRADICTED") return { reason };
  const tries = (earlier?.tries ?? 0) + 1;
  const pauseMs = tries === 1 ? 0 : Math.min(FIRST_PAUSE_MS * 2 ** (tries - 2), WEEK_MS);
  return { reason, tries, retry_at: isoTime(now + pauseMs) };
}

export function isRetryDue(meta: SyncMeta | undefined, now: number): boolean {
  return Object.values(meta?.gaps ?? {}).some(
    ({ retry_at: at }) => at !== undefined && Date.parse(at) <= now,
  );
}

export interface SortedParts extends Pick<Patch, "watch"> {
  /** By name: the content to write, or `ABSENT`. */
  files: Record<string, unknown>;
  marks: Pick<SyncMeta, "incomplete" | "gaps" | "files">;
  /** The errors that became gaps, by file. */
  failures: Map<string, Error>;
}

/** Sorts a forge's answers into files to write and gaps to mark. It throws the error of a required part. */
export function sortParts({ kind, meta, read }: Stored, patch: Patch, now: number): SortedParts {
  const files: SortedParts["files"] = {};
  const incomplete: NonNullable<SyncMeta["incomplete"]> = {};
  const gaps: NonNullable<SyncMeta["gaps"]> = {};
  const added: string[] = [];
  const failures = new Map<string, Error>();
  for (const { file, required, added: isAdded, empty = [] } of kind.parts) {
    const answer = patch.files[file];
    if (answer instanceof Error) {
      if (required && codeOf(answer) !== "ERR_CONTRADICTED") throw answer;
      failures.set(file, answer);
      incomplete[file] = "unavailable";
      gaps[file] = gapFor(answer, meta?.gaps?.[file], now);
      // The earlier content is worth more than none, and the marker says that it is not current.
      if (!isAdded && read(file) === undefined) files[file] = empty;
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
  return { files, marks, failures, watch: patch.watch };
}
