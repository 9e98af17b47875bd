// The top of a conversation: what is new and which threads are open, each with its links and its filter.
import {
  commentMarks,
  describeStep,
  gistOfStep,
  newComments,
  plural,
  RESOLUTION_UNKNOWN,
  threadPlace,
  threadState,
  type Overview,
  type Step,
  type StepGroup,
} from "@x/briefing";
import { joined, line, lineWithCode, markPills, markup, type Content, type Html } from "@x/briefing/html";
import { NOBODY, pill, time } from "./parts.js";

/** Further rows are folded, so that both lists fit on the first screen. */
const ROWS_SHOWN = 5;

/** A shorter conversation can be read from the top. */
const LONG_CONVERSATION = 8;

/** The stylesheet hides what the chosen filter leaves out, so that it also works in an export and without a script. */
const FILTERS = { all: "Everything", open: "Open threads", new: "New" };

/** Tells the stylesheet which filters keep a part of the conversation. */
export function filterClasses(group: StepGroup): string {
  const isOpen = ["unresolved", "unknown"].includes(threadState(group[0]) ?? "");
  return ["part", isOpen && "is-open", group.some((step) => step.new) && "is-new"].filter(Boolean).join(" ");
}

/** `said` is the comment that the row quotes and leads to. */
function row([{ thread }]: StepGroup, said: Step, facts: Content[]): Html {
  const who = said.withheld ? "A comment" : line(said.author ?? NOBODY);
  const place = thread?.path && markup`<code>${line(threadPlace(thread))}</code>`;
  const verdict = said.verdict && said.verdict !== "commented" && describeStep(said);
  const gist = gistOfStep(said);
  return markup`<li><a href="#${said.id}"><b>${who}</b> ${verdict} ${place}</a> <span class="soft">· ${joined(facts, " · ")}${gist && " ·"}</span> ${markPills(commentMarks(said))}${lineWithCode(gist)}</li>`;
}

function newRow(group: StepGroup): Html {
  const [first = group[0], ...others] = newComments(group);
  return row(group, first, [time(first.at, "day"), others.length > 0 && `${others.length} more`]);
}

function threadRow(group: StepGroup): Html {
  const last = group.at(-1) ?? group[0];
  const replies = group.length - 1;
  return row(group, group[0], [
    replies > 0
      ? `${replies} ${replies === 1 ? "reply" : "replies"}, last by ${last.withheld ? "somebody" : (last.author ?? NOBODY)}`
      : "no reply",
    newComments(group).length > 0 && pill("blue", "New"),
  ]);
}

function rowList(name: string, rows: Html[]): Content {
  const more = rows.slice(ROWS_SHOWN);
  return [
    rows.length > 0 && markup`<ul>${rows.slice(0, ROWS_SHOWN)}</ul>`,
    more.length > 0 &&
      markup`<details id="more-${name}"><summary>${more.length} more</summary><ul>${more}</ul></details>`,
  ];
}

function filters({ open, newCounts }: Overview): Content {
  const offered = { all: true, open: open.length > 0, new: newCounts !== "" };
  const choices = Object.entries(FILTERS).flatMap(([name, text]) =>
    offered[name as keyof typeof FILTERS]
      ? markup`<label><input type="radio" name="show" id="show-${name}"${name === "all" && markup` checked`}> ${text}</label>`
      : [],
  );
  return choices.length > 1 && markup`<fieldset class="show"><legend>Show</legend>${choices}</fieldset>`;
}

/** `parts` is how many comments, threads and events the conversation has. */
export function overviewHtml(overview: Overview, parts: number): Content {
  const { threads, open, news, threadCounts, newCounts } = overview;
  const isLong = parts > LONG_CONVERSATION;
  const unknown = threads.unknown.length + threads.outdated.length;
  const folded = threads.outdated.length > 0 && ` Threads on code that has changed since are folded.`;
  const sections = [
    (news.length > 0 || (isLong && newCounts)) &&
      markup`<section><h2>New: ${newCounts}</h2>${rowList("new", news.map(newRow))}</section>`,
    threadCounts &&
      (isLong || unknown > 0) &&
      markup`<section><h2>${plural(Object.values(threads).flat().length, "thread")}: ${threadCounts}</h2>${unknown > 0 && markup`<p class="soft">${RESOLUTION_UNKNOWN}${folded}</p>`}${rowList("open", open.toReversed().map(threadRow))}</section>`,
  ].filter(Boolean);
  return (
    sections.length > 0 &&
    markup`<nav class="overview" aria-label="Overview">${sections}${isLong && filters(overview)}</nav>`
  );
}
