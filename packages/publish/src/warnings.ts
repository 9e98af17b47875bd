// What a publish says besides its result.
import { describeLeftOut } from "@x/format";
import type { Snapshot } from "./commit.js";
import type { Mirror } from "./mirror.js";

export interface Warning {
  code: string;
  message: string;
  hint: string | null;
}

/** The user has to look at each of these to judge the harm, and only one run names them. */
const MOST_NAMED_AS_STILL_IN_HISTORY = 20;

function firstAndCount(paths: readonly string[], named = 1): string {
  const others = paths.length - named;
  return `${paths.slice(0, named).join(", ")}${others > 0 ? ` and ${others} more` : ""}`;
}

export function warningsOf(
  { skipped, leftOut, stillInHistory }: Snapshot,
  { manifest: { owed = [], withheld = [] } }: Mirror,
  everything: boolean,
): Warning[] {
  const warnings: Warning[] = [];
  if (skipped.length > 0) {
    warnings.push({
      code: "ERR_MIRROR_DAMAGED",
      message: `Left out of the history, as missing, damaged or a link: ${firstAndCount(skipped)}.`,
      hint: "The history keeps any earlier version, which you can copy back.",
    });
  }
  if (owed.length > 0) {
    warnings.push({
      code: "ERR_ITEMS_FAILED",
      message: `The history is up to date, except for what the last sync could not fetch: ${firstAndCount(owed)}.`,
      hint: 'Each sync asks for it again, and "forge-sync status" says why it failed.',
    });
  }
  if (everything && withheld.length > 0) {
    warnings.push({
      code: "LEFT_OUT",
      message: `The history lacks all or part of ${firstAndCount(withheld)}: this mirror was restored from a copy without the private parts.`,
      hint: "Sync with a login that can see them, and publish again.",
    });
  }
  const omitted = describeLeftOut(leftOut);
  if (omitted) warnings.push({ code: "LEFT_OUT", message: omitted, hint: null });
  if (stillInHistory.length > 0) {
    warnings.push({
      code: "STILL_IN_HISTORY",
      message: `The history still has what is now left out of ${firstAndCount(stillInHistory, MOST_NAMED_AS_STILL_IN_HISTORY)}. So has any remote that it was or will be pushed to.`,
      hint: 'To take it out, see "Removing a text from the history" in docs/publishing.md.',
    });
  }
  return warnings;
}
