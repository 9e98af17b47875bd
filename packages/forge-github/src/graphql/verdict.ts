// What a bundle's marker keeps of a pulse, and how a later pulse is compared with it.
import { digest, field, type Listed, type ReadFile, type Stored } from "@x/mirror";
import { ISSUE } from "../layout.js";
import { dropCounters } from "../rows.js";
import type { PullPulse, Pulse } from "./pulse-queries.js";

/** These are left out of the digest, since they change only when the base or the head moves. */
const DIFF_FILES = ["commits.json", "files.json"];

type AnyPulse = Pulse & Partial<PullPulse>;

/** What only the weekly pass compares, since it takes reading every file, and since a busy base moves hourly. */
function contentDigest({ kind }: Stored, read: ReadFile, pulse: AnyPulse): string {
  const files = kind.parts.flatMap(({ file }) => (DIFF_FILES.includes(file) ? [] : [read(file)]));
  return digest([pulse.base, files], dropCounters);
}

/** What the weekly pass compares in place of that, if it has found the files untouched. */
function outsideDigest({ kind }: Stored, row: unknown, pulse: AnyPulse): string {
  return digest([pulse.base, kind === ISSUE ? row : null], dropCounters);
}

function mergeOfFile(pull: unknown): string | undefined {
  const mergeable = field(pull, "mergeable");
  return typeof mergeable === "boolean"
    ? `${mergeable} ${String(field(pull, "mergeable_state"))}`
    : undefined;
}

/** The marker's `pulse`, for a bundle that was fetched as `files` after this pulse was taken. */
export function markOf(pulse: AnyPulse, stored: Stored, files: Record<string, unknown>): string {
  const read: ReadFile = (file) =>
    files[file] === undefined || files[file] instanceof Error ? stored.read(file) : files[file];
  const outside = outsideDigest(stored, read("issue.json"), pulse);
  const merge = mergeOfFile(files["pull.json"]) && pulse.merge;
  return [pulse.fingerprint, contentDigest(stored, read, pulse), merge, outside].join("/");
}

/** Undefined if the pulse cannot tell. `thorough` also finds damaged files and changes in an issue's row. */
export function verdictOf(
  pulse: AnyPulse,
  item: Listed,
  stored: Stored,
  thorough: boolean,
): "same" | "changed" | undefined {
  const [fingerprint, content, merge, outside] = stored.meta?.pulse?.split("/") ?? [];
  if (fingerprint !== pulse.fingerprint) return "changed";
  const storedMerge = item.kind === ISSUE ? undefined : mergeOfFile(stored.read("pull.json"));
  // The two APIs can differ for good, so a word that was already followed up is no news. GraphQL has none for a draft.
  const isDraft = storedMerge === "true draft" && pulse.merge?.startsWith("true");
  if (!isDraft && ![undefined, merge, storedMerge].includes(pulse.merge)) return "changed";
  if (thorough && stored.isUntouched && outside) {
    if (outside !== outsideDigest(stored, item.row, pulse)) return "changed";
  } else if (thorough) {
    if (content !== contentDigest(stored, stored.read, pulse)) return "changed";
    if (
      item.kind === ISSUE &&
      digest(item.row, dropCounters) !== digest(stored.read("issue.json"), dropCounters)
    )
      return "changed";
  }
  const mayConflict = pulse.merge === undefined && storedMerge?.startsWith("true");
  return mayConflict || !pulse.seesChecks || (thorough && !pulse.seesComments) ? undefined : "same";
}
