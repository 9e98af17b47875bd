// What `list` and `search` share: they put a query to the mirrors, and give one page of the answer.
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  answer,
  fieldsIn,
  parseQuery,
  QueryError,
  type Answer,
  type Filter as QueryFilter,
  type Match,
  type Query,
} from "@x/query";
import { removeOrphanCaches, type CacheOptions } from "../cache/directory.js";
import { BriefingError } from "../errors.js";
import { itemsMeant } from "../reference.js";
import { findRelease, parseWhen } from "../releases.js";
import { openSource, type QuerySource } from "./source.js";
import type { MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import { plural } from "../words.js";
import { describeSource, type SourceStatus } from "../source/status.js";

const DEFAULT_LIMIT = 30;
const STATE_FIELDS = ["state", "closed", "merged"];
/** Nothing has changed since the end of the year 9999. */
const NEVER_MS = Date.UTC(9999, 11, 31);

/** People are given by their login, or as "@me". */
export interface Filter extends QueryFilter {
  /**
   * A span such as "3d", a date, a release's tag, or "release" for the last one. It counts from an item's
   * merging or closing if only such items are asked for, and otherwise from its last update.
   */
  since?: string;
  /** Default: 30. */
  limit?: number;
  /** How many items to skip. Default: 0. */
  offset?: number;
}

export interface FindOptions extends Filter, CacheOptions {
  /** What a span in `since` counts back from. Default: the present. */
  nowMs?: number;
}

export interface Found<T> {
  items: T[];
  /** Whether the limit left any out. */
  more: boolean;
  /** How many match, on all pages together. */
  total: number;
  /** Whether no item has all the words, so that these have only some. */
  partial: boolean;
  sources: SourceStatus[];
  /** How the request was understood, where that is not plain. Each is a whole sentence. */
  notes: string[];
  /** Why items may be missing from the answer. Each names its mirror. */
  gaps: string[];
}

/** A mirror without the release that others have is left out, so that it does not stop them. */
function sinceTimes(mirrors: readonly Mirror[], { since, nowMs }: FindOptions, notes: string[]): number[] {
  if (since === undefined) return [];
  const releases = mirrors.map((mirror) => findRelease(mirror, since));
  return mirrors.map((mirror, at) => {
    const [{ identity }, release] = [mirror.manifest, releases[at]];
    if (release) notes.push(`${identity}: since ${release.tag}, released on ${release.at.slice(0, 10)}.`);
    if (release || !releases.some(Boolean)) return parseWhen(mirror, since, nowMs);
    notes.push(`${identity} is left out: no such release of it is mirrored.`);
    return NEVER_MS;
  });
}

/** What the filter and the query ask of these fields, in lower case. */
function askedOf(names: readonly string[], query: Query, filter: Filter): string[] {
  const inQuery = fieldsIn(query.clauses).flatMap(({ name, value }) =>
    names.includes(name) ? `${value}` : [],
  );
  const inFilter = names.flatMap((name) => filter[name as "state"]?.toString() ?? []);
  return [...inQuery, ...inFilter].map((value) => value.toLowerCase());
}

/** A list leaves out closed items and discussions, unless it is asked about the state or the kind, or for one item. */
function withListDefaults(query: Query, filter: Filter): Query {
  const { clauses: defaults } = parseQuery(
    [
      askedOf(STATE_FIELDS, query, filter).length === 0 ? "is:open" : "",
      askedOf(["kind"], query, filter).length === 0 ? "-is:discussion" : "",
    ].join(" "),
  );
  return query.reference ? query : { ...query, clauses: [...query.clauses, ...defaults] };
}

function gapsOf(
  { mirror, cache }: QuerySource,
  query: Query,
  options: FindOptions,
  isEmpty: boolean,
): string[] {
  const [{ dir, normaliser }, { status }] = [mirror, cache];
  const required = { ...query, clauses: query.clauses.filter(({ type }) => type !== "not") };
  const [states, kinds] = [askedOf(STATE_FIELDS, required, options), askedOf(["kind"], required, options)];
  const wantsClosed = states.length === 0 ? isEmpty : states.some((state) => state !== "open");
  const cure = normaliser.mirrorsClosed ? "a whole sync gets them" : "sync with --closed to get them";
  const lacking = normaliser.layout.kinds.find(
    ({ name, openList, directory }) => kinds.includes(name) && !openList && !existsSync(join(dir, directory)),
  );
  return [
    status.state === "complete" && status.unknown.length === 0
      ? ""
      : describeSource(status, new Date(options.nowMs ?? Date.now()).toISOString()),
    wantsClosed && !status.closed_history
      ? `items closed before the first sync are not mirrored; ${cure}.`
      : "",
    lacking ? `no ${lacking.noun} is mirrored. If the project has any, a sync with a token gets them.` : "",
  ].flatMap((gap) => (gap ? `${status.source}: ${gap}` : []));
}

function checkPage(limit: number, offset: number): void {
  if (limit >= 0 && offset >= 0) return;
  const message = `The limit is ${limit} and the offset ${offset}.`;
  throw new BriefingError("ERR_BAD_ARGUMENT", message, "Each must be 0 or more.");
}

export function find<Result>(
  mirrors: readonly Mirror[],
  { text, isSearch }: { text: string; isSearch: boolean },
  options: FindOptions,
  resultOf: (match: Match, source: QuerySource, answer: Answer) => Result,
): Found<Result> {
  const { limit = DEFAULT_LIMIT, offset = 0 } = options;
  checkPage(limit, offset);
  if (isSearch && text.trim() === "")
    throw new BriefingError(
      "ERR_BAD_ARGUMENT",
      `There is no word to search for in "${text}".`,
      "Give at least one.",
    );
  try {
    const asked = parseQuery(text);
    const query = isSearch ? asked : withListDefaults(asked, options);
    const notes: string[] = [];
    const since = sinceTimes(mirrors, options, notes);
    removeOrphanCaches(options);
    const referred = query.references.map((reference) => itemsMeant(mirrors, reference));
    const referredIn = (mirror: Mirror): MirroredItem[] => referred.flatMap((each) => each.get(mirror) ?? []);
    const { reference } = query;
    if (reference && !reference.isBare && !mirrors.some((mirror) => referredIn(mirror).length > 0))
      notes.push(`${text.trim()} is in no mirror, so it was searched for as text.`);
    const sources = mirrors.map((mirror) => openSource(mirror, query, referredIn(mirror), options));
    const corpora = sources.map(({ corpus }, at) => ({ ...corpus, sinceMs: since[at] }));
    const found = answer(corpora, query, { ...options, partial: isSearch });
    const { matches, partial } = found;
    // An empty list is puzzling if what was asked for is there, but closed.
    const hidden =
      matches.length === 0 && query.clauses.length > asked.clauses.length
        ? answer(corpora, asked, options).matches.length
        : 0;
    if (hidden > 0)
      notes.push(
        `A list has only open issues and reviews, unless it asks for others. With is:closed or is:discussion, ${plural(hidden, "item")} would match.`,
      );
    return {
      items: matches
        .slice(offset, offset + limit)
        .map((match) => resultOf(match, sources[match.corpus] as QuerySource, found)),
      more: matches.length > offset + limit,
      total: matches.length,
      partial,
      sources: sources.map(({ cache }) => cache.status),
      notes: [...notes, ...found.notes],
      gaps: sources.flatMap((source) => gapsOf(source, query, options, partial || matches.length === 0)),
    };
  } catch (error) {
    if (error instanceof QueryError) throw new BriefingError(error.code, error.message, error.hint);
    throw error;
  }
}
