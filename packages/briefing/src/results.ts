// What `list` and `search` share: which items of each mirror are wanted, and one page of those.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { removeOrphanCaches, type CacheOptions } from "./cache/directory.js";
import { BriefingError } from "./errors.js";
import { isSince, testsOf, type Filter, type Test } from "./filter.js";
import { findRelease, parseWhen } from "./releases.js";
import { describeSource } from "./render/sources.js";
import type { Mirror } from "./source/mirror.js";
import type { SourceStatus } from "./source/status.js";

const DEFAULT_LIMIT = 30;

export interface FindOptions extends Filter, CacheOptions {
  /** What a span in `since` counts back from. Default: the present. */
  nowMs?: number;
}

export interface Found<T> {
  items: T[];
  /** Whether the limit left any out. */
  more: boolean;
  /** How many match, on all pages together. It is counted when it is first read. */
  readonly total: number;
  sources: SourceStatus[];
  /** How the request was understood, where that is not plain. Each is a whole sentence. */
  notes: string[];
  /** Why items may be missing from the answer. Each names its mirror. */
  gaps: string[];
}

/** One mirror's candidates, in the order of the results. */
interface Candidates<Candidate> {
  status: SourceStatus;
  all: Iterable<Candidate>;
  isWanted: (candidate: Candidate) => boolean;
}

export interface Finder<Candidate, Result> {
  candidates(mirror: Mirror, passes: Test): Candidates<Candidate>;
  /** Orders the candidates of different mirrors. */
  compare: (a: Candidate, b: Candidate) => number;
  result: (candidate: Candidate) => Result;
}

/** A mirror without the release that others have is left out, so that it does not stop them. */
function sinceTests(
  mirrors: readonly Mirror[],
  { since, state, nowMs }: FindOptions,
  notes: string[],
): Test[][] {
  if (since === undefined) return mirrors.map(() => []);
  const releases = mirrors.map((mirror) => findRelease(mirror, since));
  return mirrors.map((mirror, at) => {
    const [{ identity }, release] = [mirror.manifest, releases[at]];
    if (release) notes.push(`${identity}: since ${release.tag}, released on ${release.at.slice(0, 10)}.`);
    if (release || !releases.some(Boolean)) return [isSince(parseWhen(mirror, since, nowMs), state)];
    notes.push(`${identity} is left out: no such release of it is mirrored.`);
    return [() => false];
  });
}

function gapsOf(
  { dir, normaliser }: Mirror,
  status: SourceStatus,
  options: FindOptions,
  isEmpty: boolean,
): string[] {
  const { state, kind, nowMs = Date.now() } = options;
  const wantsClosed = state === undefined ? isEmpty : state.toLowerCase() !== "open";
  const cure = normaliser.mirrorsClosed ? "a whole sync gets them" : "sync with --closed to get them";
  const asked = normaliser.layout.kinds.find(({ name }) => name === kind?.toLowerCase());
  const lacksKind = asked && !asked.openList && !existsSync(join(dir, asked.directory));
  return [
    status.state === "complete" ? "" : describeSource(status, new Date(nowMs).toISOString()),
    wantsClosed && !status.closed_history
      ? `items closed before the first sync are not mirrored; ${cure}.`
      : "",
    lacksKind ? `no ${asked.noun} is mirrored. If the project has any, a sync with a token gets them.` : "",
  ].flatMap((gap) => (gap ? `${status.source}: ${gap}` : []));
}

function wanted<Candidate>({ all, isWanted }: Candidates<Candidate>, most: number): Candidate[] {
  const found: Candidate[] = [];
  for (const candidate of all) if (isWanted(candidate) && found.push(candidate) >= most) break;
  return found;
}

export function findPage<Candidate, Result>(
  mirrors: readonly Mirror[],
  options: FindOptions,
  finder: Finder<Candidate, Result>,
): Found<Result> {
  const { limit = DEFAULT_LIMIT, offset = 0 } = options;
  if (!(limit >= 0 && offset >= 0)) {
    throw new BriefingError(
      "ERR_BAD_ARGUMENT",
      `The limit is ${limit} and the offset ${offset}.`,
      "Each must be 0 or more.",
    );
  }
  removeOrphanCaches(options);
  const notes: string[] = [];
  const since = sinceTests(mirrors, options, notes);
  const each = mirrors.map((mirror, at) => {
    const tests = [...testsOf(mirror, options), ...(since[at] ?? [])];
    return { mirror, ...finder.candidates(mirror, (item) => tests.every((test) => test(item))) };
  });
  const end = offset + limit;
  const first = each.flatMap((candidates) => wanted(candidates, end + 1)).sort(finder.compare);
  let total = first.length <= end ? first.length : undefined;
  return {
    items: first.slice(offset, end).map(finder.result),
    more: first.length > end,
    get total() {
      return (total ??= each.reduce((sum, candidates) => sum + wanted(candidates, Infinity).length, 0));
    },
    sources: each.map(({ status }) => status),
    notes,
    gaps: each.flatMap(({ mirror, status }) => gapsOf(mirror, status, options, first.length === 0)),
  };
}
