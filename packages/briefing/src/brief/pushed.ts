// Tells how much was pushed since my review. Each answer takes several runs of git, so it is cached.
import { join } from "node:path";
import { loose, readIntactJson } from "@x/format";
import { cacheDirectory, tryOnDisk, writeCacheFile, type CacheOptions } from "../cache/directory.js";
import { codeDirOf, tryCode } from "../code/review-code.js";
import { describeEmptyPush, diffSince } from "../code/since.js";
import { BriefingError } from "../errors.js";
import type { Facts } from "../facts/facts.js";
import { findItem } from "../reference.js";
import { referenceOf, type Mirror } from "../source/mirror.js";
import { plural } from "../words.js";

const CACHE_NAME = "pushed-since-review";
/** A briefing must stay quick. Further reviews keep their plain reason, and get their turn in the next. */
const MOST_COMPARISONS = 20;
const MOST_KEPT = 500;

function compare(mirror: Mirror, facts: Facts): string | undefined {
  const part = tryCode(() => diffSince(mirror, findItem(mirror, referenceOf(mirror, facts)), "mine"));
  if (part instanceof BriefingError || part.since.from === null || part.since.from === part.since.to)
    return undefined;
  const { since, files } = part;
  // The marks of a conflict would count as removed lines.
  if (since.conflicts.length > 0)
    return `pushed since your review: conflicts resolved in ${plural(since.conflicts.length, "file")}, ${plural(files.length, "file")} changed`;
  if (files.length === 0) return `${describeEmptyPush(since)} since your review`;
  const [added, removed] = (["additions", "deletions"] as const).map((field) =>
    files.reduce((sum, file) => sum + file[field], 0),
  );
  const size =
    added || removed
      ? `${plural(added ?? 0, "new line")}, ${removed ?? 0} removed`
      : `${plural(files.length, "file")} changed`;
  return `pushed since your review: ${size}`;
}

export class PushedSinceReview {
  readonly #options: CacheOptions;
  readonly #known = new Map<Mirror, Record<string, unknown>>();
  readonly #changed = new Set<Mirror>();
  readonly #withoutCode = new Set<Mirror>();
  #comparisons = 0;

  constructor(options: CacheOptions) {
    this.#options = options;
  }

  /** Undefined if the code does not tell. */
  describe(mirror: Mirror, facts: Facts): string | undefined {
    if (codeDirOf(mirror) === undefined) return void this.#withoutCode.add(mirror);
    const known =
      this.#known.get(mirror) ??
      loose.record(readIntactJson(join(cacheDirectory(mirror.dir, this.#options), CACHE_NAME)));
    this.#known.set(mirror, known);
    const key = JSON.stringify([
      facts.number,
      facts.updated_at,
      facts.details,
      mirror.me,
      mirror.conventions,
    ]);
    // Any sync may bring a commit that was lacking, so a failure holds only until then.
    const failureKey = `${key} ${mirror.manifest.finished_at ?? ""}`;
    if (!(key in known || failureKey in known) && this.#comparisons++ < MOST_COMPARISONS) {
      const text = compare(mirror, facts);
      known[text ? key : failureKey] = text ?? null;
      this.#changed.add(mirror);
    }
    return loose.text(known[key]) || undefined;
  }

  /** Saves what was found, and gives a hint for each mirror that would need its code. */
  finish(): string[] {
    for (const mirror of this.#changed) {
      const newest = Object.fromEntries(Object.entries(this.#known.get(mirror) ?? {}).slice(-MOST_KEPT));
      tryOnDisk(this.#options, () =>
        writeCacheFile(mirror.dir, CACHE_NAME, [Buffer.from(JSON.stringify(newest))], this.#options),
      );
    }
    return Array.from(
      this.#withoutCode,
      ({ manifest }) => `To see what was pushed since your reviews, sync ${manifest.identity} with --code.`,
    );
  }
}
