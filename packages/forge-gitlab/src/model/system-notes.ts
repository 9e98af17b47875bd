// A system note says what happened only in prose. One in words that are not known here stays a plain event.
import type { Entry, Verdict } from "@x/format";

const VERDICTS: [RegExp, Verdict][] = [
  [/^approved this merge request/, "approved"],
  [/^unapproved this merge request/, "dismissed"],
  [/^requested changes/, "changes_requested"],
  [/^left review comments/, "commented"],
];

type Phrases = [RegExp, NonNullable<Entry["action"]>][];

const ACTIONS: Phrases = [
  [/^added \d+ (new )?commits?/i, "pushed"],
  [/^(marked (this merge request )?as \*\*ready|unmarked as a \*\*Work In Progress)/, "ready_for_review"],
  // Only older servers write notes for these three.
  [/^(status changed to )?reopened$/i, "reopened"],
  [/^(status changed to )?closed($| via | by )/i, "closed"],
  [/^(status changed to )?merged$/i, "merged"],
];

const ACTIONS_ON_PEOPLE: Phrases = [
  [/^(re)?assigned to @/i, "assigned"],
  [/^unassigned @/, "unassigned"],
  [/^requested review from @/, "review_requested"],
  [/^removed review request for @/, "review_request_removed"],
];

/** Newer servers write this note in HTML. It names the earlier title, which must not get into an export. */
const TITLE_CHANGE = /^(<p>)?(changed title|title changed)\b/i;

function meaningOf<T>(text: string, phrases: [RegExp, T][]): T | undefined {
  return phrases.find(([pattern]) => pattern.test(text))?.[1];
}

const ENTITIES: Record<string, string | undefined> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'" };

/** A note is written in Markdown or HTML, but an event is shown as plain words. */
function plainWords(line: string): string {
  const text = line.startsWith("<p>")
    ? line.replace(/<[^<>]*>/g, "").replace(/&(\w+|#39);/g, (all, name: string) => ENTITIES[name] ?? all)
    : line;
  return text
    .replace(/\[([^[\]]*)\]\([^()\s]*\)/g, "$1")
    .replaceAll("**", "")
    .replace(/\\([^\w\s]|_)/g, "$1");
}

export function systemNote(note: Entry): Entry[] {
  const [body = ""] = note.body.split("\n", 1);
  const verdict = meaningOf(body, VERDICTS);
  if (verdict === "dismissed")
    return [{ ...note, type: "review", body: "", verdict, withdraws_approval: true }];
  if (verdict) return [{ ...note, type: "review", body: "", verdict }];
  const { author, at, file, url } = note;
  const event: Entry = { type: "event", author, at, file, url, body: plainWords(body) };
  if (TITLE_CHANGE.test(body)) return [{ ...event, body: "changed the title" }];
  if (!meaningOf(body, ACTIONS_ON_PEOPLE)) return [{ ...event, action: meaningOf(body, ACTIONS) }];
  // One note can tell of two changes: "assigned to @a and unassigned @b".
  return body.split(/ and (?=unassigned @|removed review request for @)/).map((clause) => ({
    ...event,
    body: clause,
    action: meaningOf(clause, ACTIONS_ON_PEOPLE),
    targets: clause.match(/(?<=@)[\w.-]+/g) ?? [],
  }));
}
