// The words that a restored text gains, for what its target has no place for.
import { SET_ASIDE_STEP, type Entry, type Item, type Person, type Thread } from "@x/format";
import { escaped } from "./links.js";
import type { SourceItem } from "./source.js";

/** A thread's hunk runs from far above down to its line. */
const HUNK_LINES = 4;
const HUNK_LINE_LENGTH = 300;

/** Those that do not apply are false or undefined. */
export type Remarks = (string | false | undefined)[];

export function loginOf(person: Person | null | undefined): string {
  return person?.login ?? "ghost";
}

/** To the minute. */
export function describeTime(at: string | null | undefined): string {
  return at ? `${at.slice(0, 10)} ${at.slice(11, 16)} UTC` : "an unknown day";
}

/** No forge's database takes half a surrogate pair, and PostgreSQL takes no zero byte. */
export function storable(text: string): string {
  return text.replace(/[\p{Cs}\0]/gu, "\ufffd");
}

/** In a code span, a name notifies nobody and a path is no markup. */
export function code(text: string): string {
  const fence = "`".repeat(longestRun(text) + 1);
  const padding = fence.length > 1 ? " " : "";
  return `${fence}${padding}${text.replace(/\s+/g, " ")}${padding}${fence}`;
}

function longestRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
}

/** Our remarks stand above the text, where no open fence or comment of its own can swallow them. */
export function withRemarks(remarks: Readonly<Remarks>, text: string): string {
  const lines = remarks.filter(Boolean).join("\n").split("\n");
  return lines[0] ? [lines.map((line) => `> ${line}`).join("\n"), text].filter(Boolean).join("\n\n") : text;
}

export function remarksOn({
  reactions,
  attached = [],
  hidden,
  restricted,
}: Pick<Entry, "reactions" | "attached" | "hidden" | "restricted">): Remarks {
  return [
    restricted && "**Only members could see this.**",
    hidden && `A moderator hid this${hidden === "other" ? "" : ` as ${hidden}`}.`,
    reactions &&
      `Reactions: ${Object.entries(reactions)
        .map(([emoji, count]) => `${emoji} ${count}`)
        .join(", ")}`,
    ...attached.map(({ name, url }) => `Attached: [${escaped(name)}](${url})`),
  ];
}

function describePeople({ assignees, proposal, state }: Item): Remarks {
  const { awaited = [], merged_by: merger } = proposal ?? {};
  return [
    assignees.length > 0 && `Assigned to ${assignees.map(code).join(", ")}.`,
    state === "open" && awaited.length > 0 && `Awaiting a review from ${awaited.map(code).join(", ")}.`,
    !!merger && `Merged by ${code(merger.login)}.`,
  ];
}

/** `number` is the one that it gets. */
export function remarksOnItem(item: SourceItem, number: number): Remarks {
  const { key } = item;
  return [
    number !== key.number && `It was ${key.kind.noun} ${key.number % SET_ASIDE_STEP}.`,
    !item.isWhole && "The backup lacked a part of this conversation.",
    item.due_on && `Due on ${code(item.due_on)}.`,
    item.pinned && "It was pinned.",
    ...describePeople(item),
    ...remarksOn(item),
  ];
}

/** A forge may wrap each comment on code in a review that says nothing. */
export function isTelling({ type, verdict = "commented", body, attached }: Entry): boolean {
  return (
    type === "comment" || (type === "review" && (verdict !== "commented" || body !== "" || Boolean(attached)))
  );
}

export function describeDismissal({ verdict }: Entry): string | false {
  return verdict === "dismissed" && "This verdict was withdrawn or dismissed.";
}

export function describeResolution({ resolved, resolved_by: resolver }: Thread): string | false {
  return resolved === true && `This thread was resolved${resolver ? ` by ${code(resolver.login)}` : ""}.`;
}

export function describeReply({ author, at }: Entry, place = ""): string {
  return `In reply to ${code(loginOf(author))} of ${at?.slice(0, 10) ?? "an unknown day"}${place && `, on ${place}`}.`;
}

/** For a comment that cannot stand in its thread. `first` began that thread, and is absent if this is the one. */
export function describePlace(
  { path, line, side, outdated, hunk }: Thread,
  first: Entry | undefined,
): string[] {
  const place =
    path === null
      ? ""
      : `${code(path)}${line === null ? "" : `, ${side === "old" ? "removed " : ""}line ${line}`}${outdated ? " of an earlier version" : ""}`;
  if (first) return [describeReply(first, place)];
  const lines = hunk
    ?.trimEnd()
    .split(/\r?\n|\r/)
    .slice(-HUNK_LINES)
    .map((each) => each.slice(0, HUNK_LINE_LENGTH))
    .join("\n");
  const fence = "`".repeat(Math.max(3, longestRun(lines ?? "") + 1));
  return place ? [`On ${place}:`, ...(lines ? [`${fence}diff\n${lines}\n${fence}`] : [])] : [];
}
