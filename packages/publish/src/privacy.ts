// Whether a mirror is known to be public.
import type { ForgeProvider } from "@x/mirror/read";
import { describeMirror, type Mirror } from "./mirror.js";
import { readSavedTip, type Tip } from "./tip.js";

/** Why a mirror with this history may hold private data, or undefined if all of it is known to be public. */
export function privacyDoubt(mirror: Mirror, tip: Tip | undefined): string | undefined {
  if (mirror.whyMaybePrivate !== undefined || (tip?.isPublic ?? true)) return mirror.whyMaybePrivate;
  return "its history holds commits that were made by hand, or while the mirror was not known to be public";
}

/** Why pushing the mirror in `dir` needs `allowPrivate`, or undefined if it does not. It only reads files. */
export function whyMaybePrivate(dir: string, forges: readonly ForgeProvider[]): string | undefined {
  const mirror = describeMirror(dir, forges);
  return privacyDoubt(mirror, readSavedTip(mirror));
}
