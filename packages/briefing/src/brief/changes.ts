import { msOf, type Cause } from "../digest/cause.js";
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
export function bundled({ normaliser }: Mirror, { facts }: Digest, file: string): string {
  const kind = normaliser.layout.kinds.find(({ name }) => name === facts.kind);
  return `${kind?.directory ?? ""}/${facts.number}/${file}`;
}

function stateChange(
  { facts, reopened }: Digest,
  seen: Seen | null | undefined,
  baseline: Baseline,
): ChangeCause | undefined {
  const cause = (code: Change, at: number, file = facts.file): ChangeCause => ({
    code,
    text: code,
    at,
    file,
  });
  if (facts.state !== "open") {
    const at = msOf(facts.closed_at, facts.updated_at);
    // Closed, reopened and closed again leaves the same state, but a later time.
    const isNew = seen
      ? seen[0] !== facts.state || (facts.closed_at !== null && facts.state === "closed" && at > seen[1])
      : at >= baseline.sinceMs;
    return isNew ? cause(facts.state, at) : undefined;
  }
  const reopening = (): ChangeCause =>
    cause("reopened", reopened?.at ?? msOf(facts.updated_at), reopened?.file);
  const reopenedMs = reopened?.at ?? 0;
  if (seen) {
    const since = seen[3] ? seen[2] : Math.max(seen[2], baseline.sinceMs);
    return seen[0] !== "open" || reopenedMs > since ? reopening() : undefined;
  }
  const createdMs = msOf(facts.created_at);
  if (createdMs >= baseline.sinceMs) return cause("opened", createdMs);
  if (reopened && reopenedMs >= baseline.sinceMs) return reopening();
  // Old, yet not among the open items that were read: it was closed, hidden or elsewhere then.
  if (seen !== undefined || !baseline.marker?.listed) return undefined;
  return reopened ? reopening() : cause("opened", createdMs);
}

function newVoices({ voices }: Digest, seen: Seen | null | undefined, sinceMs: number): Voice[] {
  const heard = seen?.[3];
  if (!heard) return voices.filter(([, , , lastMs]) => lastMs >= sinceMs);
  const before = new Map(heard.map((voice) => [voice[0], voice]));
  return voices.filter(([login, , count, lastMs]) => {
    const [, countBefore = 0, lastBefore = 0] = before.get(login) ?? [];
    return count > countBefore || lastMs > lastBefore;
  });
}

const NO_NEWS: News = { causes: [], bots: [] };

/** What happened to an item since the baseline. The user's own comments are no news. */
export function newsOf(mirror: Mirror, digest: Digest, baseline: Baseline): News {
  const seen = baseline.marker?.items[itemKey(digest.facts)];
  // Another mirror of the project was further on when it was read.
  if (seen && versionMs(digest.facts) < seen[1]) return NO_NEWS;
  const state = stateChange(digest, seen, baseline);
  const voices = newVoices(digest, seen, baseline.sinceMs).sort((a, b) => b[3] - a[3]);
  if (!state && voices.length === 0) return NO_NEWS;
  const people = voices.filter(([login, role]) => role !== "bot" && !mirror.me.includes(loginKey(login)));
  const causes = state ? [state] : [];
  if (people[0]) {
    const [, , , at, file] = people[0];
    const text = `discussed by ${names(people.map(([login]) => login))}`;
    causes.push({ code: "discussed", text, at, file: bundled(mirror, digest, file) });
  }
  return { causes, bots: voices.filter(([, role]) => role === "bot").map(([login]) => login) };
}
