import { printable, type Thread, type Verdict } from "@x/mirror/read";
import type { Conversation, ReviewState, Step } from "../show.js";
import { colorsFor, wrap, type TerminalOptions } from "./terminal.js";

const VERDICTS: Record<Verdict, string> = {
  approved: "approved",
  changes_requested: "requested changes",
  commented: "reviewed",
  dismissed: "reviewed (withdrawn)",
};

const MERGE: Record<ReviewState["merge"], string> = {
  mergeable: "yes",
  conflicts: "no, it has conflicts",
  changes_requested: "no, changes are requested",
  held: "not yet",
  unknown: "unknown",
};

function when(at: string | null): string {
  return at === null ? "at an unknown time" : `${at.slice(0, 16).replace("T", " ")}Z`;
}

function reviewFacts({ checks, verdicts, awaited, merge }: ReviewState, isOpen: boolean): string[] {
  const told = verdicts?.map(({ author, verdict, current }) =>
    [
      author ?? "ghost",
      VERDICTS[verdict ?? "commented"],
      ...(current ? [] : ["(before the last push)"]),
    ].join(" "),
  );
  const listed = (all: string[] | undefined): string => (all ? all.join(", ") || "none" : "unknown");
  return [
    `Checks: ${listed(checks?.map(({ name, state }) => `${name} ${state}`))}`,
    `Reviews: ${listed(told)}`,
    isOpen && awaited.length > 0 ? `Awaited: ${awaited.join(", ")}` : "",
    isOpen ? `Mergeable: ${MERGE[merge]}` : "",
  ];
}

function factLines(item: Conversation): string[] {
  const { state, draft, author, labels, assignees, review } = item;
  return [
    `${state}${draft ? " draft" : ""} · opened by ${author ?? "ghost"} ${when(item.created_at)}`,
    item.url ?? "",
    labels.length > 0 ? `Labels: ${labels.join(", ")}` : "",
    assignees.length > 0 ? `Assignees: ${assignees.join(", ")}` : "",
    ...(review ? reviewFacts(review, state === "open") : []),
  ].filter(Boolean);
}

function gaps({ details, conversation_known, incomplete }: Conversation): string[] {
  return [
    conversation_known ? "" : "The conversation is unknown: it is not mirrored in full yet.",
    conversation_known && details !== "current"
      ? "The latest activity is unknown: it is not mirrored yet."
      : "",
    ...Object.entries(incomplete).map(([file, why]) => `${file} is ${why} on the forge's side.`),
  ].filter(Boolean);
}

/** A thread stands where it began, with all its replies. */
function grouped(steps: readonly Step[]): [Step, ...Step[]][] {
  const groups = new Map<string | Step, [Step, ...Step[]]>();
  for (const step of steps) {
    // GitHub wraps every reply in a thread in a review of its own, which says nothing.
    if (step.verdict === "commented" && step.body === "") continue;
    const group = groups.get(step.thread?.id ?? step);
    if (group) group.push(step);
    else groups.set(step.thread?.id ?? step, [step]);
  }
  return [...groups.values()];
}

function threadTitle({ path, line, resolved }: Thread): string {
  const place = path === null ? "Thread" : `${path}${line === null ? "" : `:${line}`}`;
  return resolved === null ? place : `${place} (${resolved ? "resolved" : "unresolved"})`;
}

export function conversationText(item: Conversation, options: TerminalOptions = {}): string {
  const width = Math.max(20, options.width ?? Infinity);
  const colors = colorsFor(options);
  const flow = (text: string, paint: (text: string) => string, indent = ""): string[] =>
    wrap(printable(text), width - indent.length).map((line) => `${indent}${paint(line)}`);
  // Behind a bar, a stranger's line cannot pass for another person's comment.
  const quote = (text: string, indent = ""): string[] =>
    (text.trim() === "" ? [] : text.trimEnd().split(/\r\n|[\r\n]/)).flatMap((line) => {
      const kept = printable(`|${line.replaceAll("\t", "    ")}`).slice(1);
      return wrap(kept, width - indent.length - 2).map((each) =>
        `${indent}${colors.dim("│")} ${each}`.trimEnd(),
      );
    });
  const said = (step: Step, indent = ""): string[] => {
    const what = step.verdict ? VERDICTS[step.verdict] : "commented";
    return [
      ...flow(`${step.author ?? "ghost"} ${what} ${when(step.at)}`, colors.bold, indent),
      ...quote(step.body, indent),
    ];
  };
  const happened = ({ type, author, body, sha, at }: Step): string[] => {
    const what =
      type === "commit"
        ? `commit ${sha?.slice(0, 7) ?? ""} ${body.split("\n", 1).join()}`
        : `${author ?? "ghost"} ${body}`;
    return flow(`· ${what} ${when(at)}`, colors.dim);
  };

  const blocks = [
    flow(`${item.source}${item.reference} ${item.title}`, colors.bold),
    factLines(item).flatMap((line) => flow(line, String)),
    gaps(item).flatMap((line) => flow(line, colors.yellow)),
  ];
  if (item.body.trim() !== "") blocks.push([""], quote(item.body));
  let afterEvent = false;
  for (const steps of grouped(item.conversation)) {
    const [first] = steps;
    const isEvent = first.type === "event" || first.type === "commit";
    if (!isEvent || !afterEvent) blocks.push([""]);
    afterEvent = isEvent;
    if (first.thread)
      blocks.push(
        flow(threadTitle(first.thread), colors.cyan),
        steps.flatMap((step) => said(step, "  ")),
      );
    else blocks.push(isEvent ? happened(first) : said(first));
  }
  return `${blocks.flat().join("\n")}\n`;
}
