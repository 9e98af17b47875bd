// Whether a history may be pushed. What goes into its commits is for the rule in `@x/format` to say.
import { needsConfirmation, shellWord, type Clearance } from "@x/format";
import type { ForgeProvider } from "@x/mirror/read";
import { PublishError } from "./errors.js";
import { describeMirror, type Mirror } from "./mirror.js";
import { readSavedTip, type Tip } from "./tip.js";

export interface PrivacyOptions {
  /** Push even if the mirror is not known to be public. */
  allowPrivate?: boolean;
  /** Start the pushes again that stopped when the project turned private. It needs `allowPrivate`. */
  nowPrivate?: boolean;
  /** The remote is private, and should lose nothing. It implies `allowPrivate` and `attachments`. */
  everything?: boolean;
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

const resumeCommand = ({ dir }: Mirror): string =>
  `forge-sync publish ${shellWord(dir)} --allow-private --now-private`;

/** Why the history up to `tip` must not be pushed, or undefined if it may be. */
export function pushRefusal(
  mirror: Mirror,
  tip: Tip,
  clearance: Clearance | undefined,
  { allowPrivate, everything }: PrivacyOptions,
): PublishError | undefined {
  if (everything === true) return undefined;
  if (tip.holdsEverything) {
    return new PublishError(
      "ERR_NOT_PUBLIC",
      "Nothing was pushed: this history has a commit that was made with --everything, and a push sends all commits.",
      {
        hint: "If the remote is private and should lose nothing, add --everything, or everything = true under publish. Any other remote needs a mirror of its own.",
      },
    );
  }
  if (clearance?.stopped) {
    const { identity } = mirror.manifest;
    const what =
      clearance.visibility === "unknown"
        ? `${identity} is private, and may have been public when this mirror was pushed before`
        : `${identity} was public when this mirror was pushed before, but has turned private`;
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
  { exposure }: Mirror,
  tip: Tip,
  clearance: Clearance | undefined,
  { nowPrivate, everything }: PrivacyOptions,
): boolean {
  if (!needsConfirmation(clearance) || nowPrivate === true || everything === true) return false;
  return tip.uncheckedSince !== undefined && tip.uncheckedSince === exposure.uncheckedSince;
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
