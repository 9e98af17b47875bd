// What a long conversation holds and where, so that an assistant need not read every page.
import {
  commentMarks,
  groupSteps,
  inlineMarkdown,
  marked,
  plural,
  threadPlace,
  threadState,
  visibleProse,
  type Conversation,
  type Step,
  type StepGroup,
} from "@x/briefing";
import { isSpeech, printable } from "@x/format";

const QUOTED = { untrusted: true };
const FIRST_WORDS_CHARS = 80;
const NAMED_PEOPLE = 5;
/** Room for the line that counts the rows which did not fit. */
const LAST_LINE_CHARS = 60;

/** Gives the page on which the comment at this address begins. */
export type PageOf = (url: string) => number | undefined;

function stateOf([first]: StepGroup): string | undefined {
  const state = threadState(first);
  return state === "unknown" || state === "outdated" ? "resolution unknown" : state;
}

function verdictOf([{ verdict }]: StepGroup): string | undefined {
  return verdict && verdict !== "commented" ? verdict.replace("_", " ") : undefined;
}

/** Counts each name, and puts the most frequent first. */
function tally(names: readonly (string | null | undefined)[]): [string, number][] {
  const counts = new Map<string, number>();
  for (const name of names) if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function summary(groups: readonly StepGroup[]): string {
  const steps = groups.flat();
  const people = tally(steps.map(({ author }) => author));
  const named = people.slice(0, NAMED_PEOPLE).map(([name, count]) => `${printable(name, 40)} (${count})`);
  const others = people.length > NAMED_PEOPLE ? ` and ${people.length - NAMED_PEOPLE} more` : "";
  const threads = groups.filter(([{ thread }]) => thread).length;
  const states = tally(groups.map(stateOf)).map(([state, count]) => `${count} ${state}`);
  return [
    `${plural(steps.length, "comment")}${named.length > 0 ? ` by ${named.join(", ")}${others}` : ""}.`,
    threads > 0 ? ` ${plural(threads, "thread")}${states.length > 0 ? `: ${states.join(", ")}` : ""}.` : "",
  ].join("");
}

/** What the author wrote, without the words of others that it quotes. */
function firstWords({ body }: Step): string {
  const own = visibleProse(body).replace(/^ {0,3}>.*/gm, "");
  return printable(own.replace(/\s+/g, " "), FIRST_WORDS_CHARS);
}

function row(group: StepGroup, pageOf?: PageOf): string {
  const [first] = group;
  const { id, url, author, at, thread } = first;
  const last = group.at(-1) ?? first;
  const page = url ? pageOf?.(url) : undefined;
  const facts = [
    `${first.withheld ? "left out" : (author ?? "ghost")} ${at?.slice(0, 10) ?? ""}`,
    verdictOf(group),
    thread?.path && threadPlace(thread),
    stateOf(group),
    thread?.outdated && "outdated",
    last !== first &&
      `${plural(group.length, "comment")}, last by ${last.author ?? "ghost"} ${last.at?.slice(0, 10) ?? ""}`,
    page && `page ${page}`,
  ];
  const marks = new Set([
    ...commentMarks(first, QUOTED),
    ...commentMarks({ restricted: group.find(({ restricted }) => restricted)?.restricted }, QUOTED),
  ]);
  const line = marked([...marks], inlineMarkdown(facts.filter(Boolean).join(" · "), QUOTED));
  const words = inlineMarkdown(firstWords(first), QUOTED);
  return `- ${id ? `\`${id}\` ` : ""}${line}\n${words && `  > ${words}\n`}`;
}

/** Where not all rows fit, open threads go first, then verdicts, and settled threads last. */
function rank(group: StepGroup): number {
  const state = stateOf(group);
  if (state === "unresolved") return 0;
  if (verdictOf(group)) return 1;
  return state === "resolved" || group[0].thread?.outdated ? 3 : 2;
}

function groupsOf({ conversation }: Conversation): StepGroup[] {
  return groupSteps(conversation.filter(isSpeech));
}

/** A long description with a comment or two needs none. */
export function needsOutline(item: Conversation): boolean {
  return groupsOf(item).length > 2;
}

/** One row for each comment or thread that fits into `room` characters, oldest first. */
export function outlineMarkdown(item: Conversation, room = Infinity, pageOf?: PageOf): string {
  const groups = groupsOf(item);
  const about = printable(inlineMarkdown(summary(groups), QUOTED), room / 3);
  const head = `## Outline\n\n${about} Give an id as "thread" or "comment" to read only that.\n\n`;
  const lastAt = (group: StepGroup): string => group.at(-1)?.at ?? "";
  const byWorth = groups.toReversed().sort((a, b) => rank(a) - rank(b) || lastAt(b).localeCompare(lastAt(a)));
  const rows = new Map<StepGroup, string>();
  let left = room - head.length - LAST_LINE_CHARS;
  for (const group of byWorth) {
    const text = row(group, pageOf);
    if ((left -= text.length) < 0) break;
    rows.set(group, text);
  }
  const more = groups.length - rows.size;
  const lastLine = more > 0 ? `- ${more} more: "outline": true lists them all.\n` : "";
  return `${head}${groups.map((group) => rows.get(group) ?? "").join("")}${lastLine}\n`;
}
