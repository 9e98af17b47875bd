import {
  field,
  IncompletePart,
  loose,
  settlePart,
  unlessContradicted,
  unlessHistoryIsLost,
  type Fetched,
  type Fields,
  type Listed,
} from "@x/mirror";
import type { BundleReader } from "./reader.js";

/** These go when a comment, another item or a commit is deleted. Nobody can take any other event back. */
const PASSING_EVENTS = new Set<unknown>([
  "commented",
  "cross-referenced",
  "referenced",
  "mentioned",
  "subscribed",
]);

function commentsOn(events: unknown): Fields[] {
  return loose
    .records(events)
    .filter(({ event }) => event === "commented")
    .map((event) =>
      Object.fromEntries(Object.entries(event).filter(([key]) => key !== "event" && key !== "actor")),
    );
}

/** A list, or the Error that prevented it. A count can be too high but never too low, so zero means that there are none. */
export async function fetchCounted(
  reader: BundleReader,
  file: string,
  path: string,
  count: unknown,
): Promise<unknown[] | Error> {
  return count === 0 ? [] : unlessContradicted(await settlePart(reader.list(file, path)), count);
}

/** An item's events and its comments, whose name is `file`. The timeline holds both, and if it fails the comments have a list of their own. */
export async function fetchConversation(
  reader: BundleReader,
  file: string,
  count: unknown,
): Promise<Record<string, unknown[] | Error>> {
  const { number, read } = reader.stored;
  const events = unlessHistoryIsLost(
    await settlePart(reader.list("events.json", `/issues/${number}/timeline`)),
    () => read("events.json"),
    ({ event }) => !PASSING_EVENTS.has(event),
  );
  const shown = events instanceof Error ? events : unlessContradicted(commentsOn(events), count);
  if (!(shown instanceof Error)) return { "events.json": events, [file]: shown };
  const comments = await fetchCounted(reader, file, `/issues/${number}/comments`, count);
  const isPartlyShown = comments instanceof Error && events instanceof IncompletePart;
  return {
    "events.json": shown,
    [file]: isPartlyShown ? new IncompletePart(comments, commentsOn(events.content)) : comments,
  };
}

/** One request: the list row is the issue, and the timeline holds its comments. */
export async function fetchIssue(reader: BundleReader, { row }: Listed): Promise<Fetched> {
  const conversation = await fetchConversation(reader, "comments.json", field(row, "comments"));
  return { files: { "issue.json": row, ...conversation }, since: reader.since };
}
