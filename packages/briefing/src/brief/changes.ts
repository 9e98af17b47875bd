import type { Cause } from "../digest/cause.js";
import type { Digest, Voice } from "../digest/digest.js";
import { names } from "../render/words.js";
import { loginKey, type Mirror } from "../source/mirror.js";
import { itemKey, versionMs, type Marker, type Seen } from "./marker.js";
import type { Change } from "./types.js";

/** What a briefing's changes are measured from. */
export interface Baseline {
  /** Decides for whatever the marker has no state of. */
  sinceMs: number;
  marker?: Marker;
}

export interface ChangeCause extends Cause {
  code: Change;
}

export interface News {
  /** Of the item's state first, then of its conversation. */
  causes: ChangeCause[];
  /** The bots that spoke. */
  bots: string[];
}

/** A file of the item's bundle, relative to the mirror. */
function bundled({ normaliser }: Mirror, digest: Digest, file: string): string {
  const kind = normaliser.layout.kinds.find(({ name }) => name === digest.kind);
  return `${kind?.directory ?? ""}/${digest.number}/${file}`;
}

function cause(code: Change, at: number, file?: string): ChangeCause {
  return { code, text: code, at, file };
}

function reopening({ reopened, updatedMs }: Digest): ChangeCause {
  return cause("reopened", reopened?.at ?? updatedMs, reopened?.file);
}

function stateChange(
  digest: Digest,
  seen: Seen | null | undefined,
  baseline: Baseline,
): ChangeCause | undefined {
  const { state, createdMs, closedMs, reopened } = digest;
  if (state !== "open") {
    const at = closedMs ?? digest.updatedMs;
    // Closed, reopened and closed again leaves the same state, but a later time.
    const isNew = seen
      ? seen[0] !== state || (closedMs !== undefined && state === "closed" && at > seen[1])
      : at >= baseline.sinceMs;
    return isNew ? cause(state, at) : undefined;
  }
  const reopenedMs = reopened?.at ?? 0;
  if (seen) {
    const since = seen[3] ? seen[2] : Math.max(seen[2], baseline.sinceMs);
    return seen[0] !== "open" || reopenedMs > since ? reopening(digest) : undefined;
  }
  if (createdMs >= baseline.sinceMs) return cause("opened", createdMs);
  if (reopened && reopenedMs >= baseline.sinceMs) return reopening(digest);
  // Old, yet not among the open items that were read: it was closed, hidden or elsewhere then.
  if (seen !== undefined || !baseline.marker?.listed) return undefined;
  return reopened ? reopening(digest) : cause("opened", createdMs);
}

function newVoices({ voices }: Digest, seen: Seen | null | undefined, sinceMs: number): Voice[] {
  const heard = seen?.[3];
  if (!heard) return voices.filter((voice) => voice[3] >= sinceMs);
  // Voices keep their order, so most items need no more than this comparison.
  const isSame = (voice: Voice, at: number): boolean =>
    voice[0] === heard[at]?.[0] && voice[2] === heard[at][1] && voice[3] === heard[at][2];
  if (voices.every(isSame)) return [];
  const before = new Map(heard.map((voice) => [voice[0], voice]));
  return voices.filter(([login, , count, lastMs]) => {
    const [, countBefore = 0, lastBefore = 0] = before.get(login) ?? [];
    return count > countBefore || lastMs > lastBefore;
  });
}

const NO_NEWS: News = { causes: [], bots: [] };

/** What happened to an item since the baseline. The user's own comments are no news. */
export function newsOf(mirror: Mirror, digest: Digest, baseline: Baseline): News {
  const seen = baseline.marker?.items[itemKey(digest)];
  // Another mirror of the project was further on when it was read.
  if (seen && versionMs(digest) < seen[1]) return NO_NEWS;
  const state = stateChange(digest, seen, baseline);
  const voices = newVoices(digest, seen, baseline.sinceMs);
  if (!state && voices.length === 0) return NO_NEWS;
  voices.sort((a, b) => b[3] - a[3]);
  const people = voices.filter(([login, role]) => role !== "bot" && !mirror.me.includes(loginKey(login)));
  const causes = state ? [state] : [];
  if (people[0]) {
    const [, , , at, file] = people[0];
    const text = `discussed by ${names(people.map(([login]) => login))}`;
    causes.push({ code: "discussed", text, at, file: bundled(mirror, digest, file) });
  }
  return { causes, bots: voices.filter(([, role]) => role === "bot").map(([login]) => login) };
}
