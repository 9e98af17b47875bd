// The words that a restored text gains, for what its target has no place for.
import type { Entry, Item, Person, Thread } from "@x/format";
import { escaped } from "./links.js";

/** A thread's hunk runs from far above down to its line. */
const HUNK_LINES = 4;

export function loginOf(person: Person | null | undefined): string {
  return person?.login ?? "ghost";
}

/** In a code span, a name notifies nobody and a path is no markup. */
function code(text: string): string {
  const fence = "`".repeat(longestRun(text) + 1);
  const padding = fence.length > 1 ? " " : "";
  return `${fence}${padding}${text.replace(/\s+/g, " ")}${padding}${fence}`;
}

function longestRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
}

/** Our remarks stand above the text, where no open fence or comment of its own can swallow them. */
export function withRemarks(remarks: readonly (string | false | undefined)[], text: string): string {
  const lines = remarks.filter(Boolean).join("\n").split("\n");
  return lines[0] ? [lines.map((line) => `> ${line}`).join("\n"), text].filter(Boolean).join("\n\n") : text;
}

export function remarksOn({
  reactions,
  attached = [],
  hidden,
  restricted,
}: Pick<Entry, "reactions" | "attached" | "hidden" | "restricted">): (string | false | undefined)[] {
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

export function describePeople({ assignees, proposal, state }: Item): (string | false)[] {
  const { awaited = [], merged_by: merger } = proposal ?? {};
  return [
    assignees.length > 0 && `Assigned to ${assignees.map(code).join(", ")}.`,
    state === "open" && awaited.length > 0 && `Awaiting a review from ${awaited.map(code).join(", ")}.`,
    !!merger && `Merged by ${code(merger.login)}.`,
  ];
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
    .join("\n");
  const fence = "`".repeat(Math.max(3, longestRun(lines ?? "") + 1));
  return place ? [`On ${place}:`, ...(lines ? [`${fence}diff\n${lines}\n${fence}`] : [])] : [];
}
