// A time may be given by a release, as in "what was merged since the last one".
import { readIntactJson, type Release } from "@x/format";
import { BriefingError } from "./errors.js";
import type { Mirror } from "./source/mirror.js";
import { parseSince } from "./when.js";

const VERSION = /^v\d|^\d+\.\d+(\.|$)/;
const LAST_RELEASE = /^((last|latest)[- ])?release$/i;

/** Newest first. Undefined if they are not mirrored. */
function releasesOf({ dir, normaliser }: Mirror): Release[] | undefined {
  const raw = normaliser.releases && readIntactJson(`${dir}/${normaliser.releases.file}`);
  if (raw === undefined) return undefined;
  return normaliser.releases?.parse(raw).toSorted((a, b) => Date.parse(b.at) - Date.parse(a.at));
}

/** The release of that tag, or for "release" the newest that is not a prerelease. */
export function findRelease(mirror: Mirror, text: string): Release | undefined {
  const name = text.trim();
  const releases = releasesOf(mirror) ?? [];
  if (LAST_RELEASE.test(name)) return releases.find(({ prerelease }) => !prerelease);
  return releases.find(({ tag }) => tag === name) ?? releases.find(({ tag }) => tag === `v${name}`);
}

/** Reads a span, a date, a release's tag or "release", and gives epoch milliseconds. */
export function parseWhen(mirror: Mirror, text: string, nowMs?: number): number {
  const release = findRelease(mirror, text);
  if (release) return Date.parse(release.at);
  if (!LAST_RELEASE.test(text.trim()) && !VERSION.test(text.trim())) return parseSince(text, nowMs);
  const { identity } = mirror.manifest;
  const tags = releasesOf(mirror)
    ?.slice(0, 3)
    .map(({ tag }) => tag);
  if (!tags) {
    const hint = "Sync the mirror to get them, or give a date as YYYY-MM-DD.";
    throw new BriefingError("ERR_BAD_ARGUMENT", `The releases of ${identity} are not mirrored.`, hint);
  }
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `${identity} has no ${LAST_RELEASE.test(text.trim()) ? "release" : `release "${text}"`}.`,
    `Give a date as YYYY-MM-DD${tags.length > 0 ? `, or a tag such as ${tags.join(", ")}` : ""}.`,
  );
}
