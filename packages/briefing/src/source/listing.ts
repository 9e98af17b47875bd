import type { Details } from "@x/mirror/read";
import type { MirroredItem, State } from "./item.js";
import { referenceOf, type Mirror } from "./mirror.js";

/** What is cached of every item, for lists and filters. */
export interface Facts {
  kind: string;
  number: number;
  title: string;
  state: State;
  author: string | null;
  draft: boolean;
  labels: string[];
  assignees: string[];
  milestone: string | null;
  /** Null if unknown. */
  comments: number | null;
  created_at: string | null;
  updated_at: string | null;
  closed_at: string | null;
  url: string | null;
  details: Details;
  /** Relative to the mirror. */
  file: string;
}

/** An item as every command's JSON gives it. */
export interface Listing extends Facts {
  source: string;
  provider: string;
  dir: string;
  reference: string;
}

function commentCount({ entries }: MirroredItem): number {
  return entries.filter(({ type }) => type === "comment").length;
}

export function factsOf(item: MirroredItem): Facts {
  const { title, state, draft, labels, assignees, created_at, updated_at, closed_at, url, details } = item;
  return {
    kind: item.key.kind.name,
    number: item.key.number,
    title,
    state,
    author: item.author?.login ?? null,
    draft,
    labels,
    assignees,
    milestone: item.milestone ?? null,
    comments: item.conversation_known ? commentCount(item) : (item.comment_count ?? null),
    created_at,
    updated_at,
    closed_at,
    url,
    details,
    file: item.stateFile,
  };
}

export function listingOf(mirror: Mirror, facts: Facts): Listing {
  const { identity: source, provider } = mirror.manifest;
  return { source, ...facts, reference: referenceOf(mirror, facts), provider, dir: mirror.dir };
}
