// What may leave the machine. The rules are functions of values.
import { shellWord, type ForgeProvider } from "@x/mirror/read";
import { PublishError } from "./errors.js";
import { describeMirror, type Mirror } from "./mirror.js";
import { pendingCheck, readSavedTip, type Tip } from "./tip.js";
import type { PushRecord, Visibility } from "./visibility.js";

export interface PrivacyOptions {
  /** Push even if the mirror is not known to be public. */
  allowPrivate?: boolean;
  /** Start the pushes again that stopped when the project turned private. It needs `allowPrivate`. */
  nowPrivate?: boolean;
}

/** Why a mirror with this history may hold private data, or undefined if all of it is known to be public. */
function privacyDoubt(mirror: Mirror, tip: Tip | undefined): string | undefined {
  if (mirror.whyMaybePrivate !== undefined || (tip?.isPublic ?? true)) return mirror.whyMaybePrivate;
  return "its history holds commits that were made by hand, or while the mirror was not known to be public";
}

/** Why pushing the mirror in `dir` needs `allowPrivate`, or undefined if it does not. It only reads files. */
export function whyMaybePrivate(dir: string, forges: readonly ForgeProvider[]): string | undefined {
  const mirror = describeMirror(dir, forges);
  return privacyDoubt(mirror, readSavedTip(mirror));
}

/**
 * Stops the pushes of a project that has turned private, or starts them again. They stay stopped if it turns
 * public once more, since the history then holds what was written, and perhaps removed, in between.
 */
export function nextPushRecord(
  before: PushRecord | undefined,
  visibility: Visibility | undefined,
  { nowPrivate }: PrivacyOptions,
): PushRecord | undefined {
  if (!before?.stopped && !(before && before.visibility !== "private" && visibility === "private"))
    return before;
  return nowPrivate === true
    ? { visibility: visibility ?? "private", stopped: false }
    : { ...before, stopped: true };
}

const resumeCommand = ({ dir }: Mirror): string =>
  `forge-sync publish ${shellWord(dir)} --allow-private --now-private`;

/** Why the history up to `tip` must not be pushed, or undefined if it may be. */
export function pushRefusal(
  mirror: Mirror,
  tip: Tip,
  record: PushRecord | undefined,
  { allowPrivate }: PrivacyOptions,
): PublishError | undefined {
  if (record?.stopped) {
    const { identity } = mirror.manifest;
    const what =
      record.visibility === "public"
        ? `${identity} was public when this mirror was pushed before, but has turned private`
        : `${identity} is private, and may have been public when this mirror was pushed before`;
    return new PublishError(
      "ERR_NOT_PUBLIC",
      `Nothing was pushed: ${what}. Commits go on, and stay on this machine.`,
      {
        hint: `Make sure that everyone who can read the remote may see private data, then run once: ${resumeCommand(mirror)}`,
      },
    );
  }
  const why = privacyDoubt(mirror, tip);
  if (allowPrivate === true || why === undefined) return undefined;
  return new PublishError(
    "ERR_NOT_PUBLIC",
    `Nothing was pushed. This mirror may hold private data: ${why}.`,
    {
      hint: "If everyone who can read the remote may see it, add --allow-private, or allow_private = true in the configuration.",
    },
  );
}

/** Whether a commit holds what a login fetched after the project was last seen to be public. */
export function awaitsCheck(
  { manifest }: Mirror,
  tip: Tip,
  record: PushRecord | undefined,
  { nowPrivate }: PrivacyOptions,
): boolean {
  if (!record || record.visibility === "private" || nowPrivate === true) return false;
  return tip.uncheckedSince !== undefined && tip.uncheckedSince === pendingCheck(manifest);
}

export function notChecked(mirror: Mirror): PublishError {
  return new PublishError(
    "ERR_INCOMPLETE",
    `The newest commit was not pushed: the last sync ended before it could check that ${mirror.manifest.identity} is still public.`,
    {
      hint: "It is pushed after the next sync. If the remote may hold private data, --allow-private --now-private pushes it now.",
    },
  );
}
