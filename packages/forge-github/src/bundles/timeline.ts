import { field, isRecord, unlessContradicted, type Fetched, type Listed } from "@x/mirror";
import type { BundleReader } from "./reader.js";

/** An item's events and comments, from one list. Both are an Error if `count` shows the list to be wrong. */
export async function fetchTimeline(
  reader: BundleReader,
  number: number,
  count: unknown,
): Promise<{ events: unknown[] | Error; comments: unknown[] | Error }> {
  const events = await reader.list("events.json", `/issues/${number}/timeline`);
  const rows = events
    .filter(isRecord)
    .filter(({ event }) => event === "commented")
    .map((event) =>
      Object.fromEntries(Object.entries(event).filter(([key]) => key !== "event" && key !== "actor")),
    );
  const comments = unlessContradicted(rows, count);
  return { events: comments instanceof Error ? comments : events, comments };
}

/** One request: the list row is the issue, and the timeline holds its comments. */
export async function fetchIssue(reader: BundleReader, { number, row }: Listed): Promise<Fetched> {
  const { events, comments } = await fetchTimeline(reader, number, field(row, "comments"));
  return {
    files: { "issue.json": row, "comments.json": comments, "events.json": events },
    since: reader.since,
  };
}
