import { isSpeech, type Person } from "@x/mirror/read";
import { fileOf, type MirroredItem } from "../source/item.js";
import type { Facts } from "../source/listing.js";
import { callsOf, type Call } from "./calls.js";
import { msOf, nameOf, type Cause } from "./cause.js";
import { blockersOf, lastPushMs, readinessOf } from "./reviews.js";

/** How much one person has said on an item. `file` holds their last words, and is relative to the bundle. */
export type Voice = [login: string, role: Person["role"], count: number, lastMs: number, file: string];

/** All that the rules need of an item, whoever asks. Absent fields keep the cache small. */
export interface Digest extends Pick<Facts, "kind" | "number" | "state" | "author" | "details"> {
  createdMs: number;
  updatedMs: number;
  closedMs?: number;
  /** The author's, unless it is "other". */
  role?: Person["role"];
  voices: Voice[];
  /** Set if there may be more voices than these. */
  unheard?: true;
  /** The last time that a person wrote or pushed. */
  activeMs: number;
  merger?: string;
  reopened?: { at: number; file: string };
  calls?: Call[];
  blockers?: Cause[];
  ready?: Cause;
}

function voicesOf(item: MirroredItem): Voice[] {
  const voices = new Map<string, Voice>();
  for (const { author, at, file } of item.entries.filter(isSpeech)) {
    const login = nameOf(author);
    const [, earlier = "other", count = 0] = voices.get(login) ?? [];
    const role = earlier === "other" ? (author?.role ?? earlier) : earlier;
    voices.set(login, [login, role, count + 1, msOf(at, item.updated_at), file]);
  }
  return [...voices.values()];
}

function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}

export function digestOf(item: MirroredItem): Digest {
  const voices = voicesOf(item);
  const reopening = item.entries.findLast(({ action }) => action === "reopened");
  const proposal = item.state === "open" ? item.proposal : null;
  const heardMs = voices.reduce((last, [, role, , at]) => (role === "bot" ? last : Math.max(last, at)), 0);
  return {
    kind: item.key.kind.name,
    number: item.key.number,
    state: item.state,
    author: item.author?.login ?? null,
    details: item.details,
    createdMs: msOf(item.created_at),
    updatedMs: msOf(item.updated_at),
    closedMs: item.closed_at === null ? undefined : msOf(item.closed_at),
    role: item.author?.role === "other" ? undefined : item.author?.role,
    voices,
    unheard: item.conversation_known ? undefined : true,
    activeMs:
      item.details === "current"
        ? Math.max(heardMs, lastPushMs(item), msOf(reopening?.at))
        : msOf(item.updated_at),
    merger: item.proposal?.merged_by?.login,
    reopened: reopening && { at: msOf(reopening.at), file: fileOf(item, reopening.file) },
    calls: unlessEmpty(callsOf(item)),
    blockers: proposal ? unlessEmpty(blockersOf(item, proposal)) : undefined,
    ready: proposal ? readinessOf(item, proposal) : undefined,
  };
}
