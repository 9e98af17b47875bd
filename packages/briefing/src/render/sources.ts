import type { SourceStatus } from "../source/status.js";
import { age } from "./words.js";

/** The shortest ending of each project's name that tells it from the others. */
export function shortNames(sources: readonly string[]): (source: string) => string {
  const ending = (source: string, parts: number): string => source.split("/").slice(-parts).join("/");
  return (source) => {
    const others = sources.filter((other) => other !== source);
    if (others.length === 0) return "";
    const parts = source
      .split("/")
      .findIndex((_, at) => others.every((other) => ending(other, at + 1) !== ending(source, at + 1)));
    return parts < 0 ? source : ending(source, parts + 1);
  };
}

/** How old and complete a mirror is, and what it does not know. */
export function describeSource(source: SourceStatus, now: string): string {
  const { state, last_complete_at: at, open, unknown } = source;
  const elapsed = age(at, now);
  const when = elapsed === "0m" ? "just now" : `${elapsed} ago`;
  const synced =
    at === null ? "never complete" : `${state === "complete" ? "synced" : "last complete"} ${when}`;
  const word = state === "failed" ? "last sync failed" : state;
  return [word, synced, open === null ? "" : `${open} open`, ...unknown].filter(Boolean).join(", ");
}
