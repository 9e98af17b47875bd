// Compares what a project has besides its items, files and repositories.
import { plainTopics, type Label, type Milestone, type Target } from "@x/format";
import { gap } from "../gaps.js";
import { labelKey } from "../target.js";
import type { Expected } from "./expected.js";
import type { TextComparer } from "./texts.js";

/** A forge moves a due date to some hour of that day in its own time zone. */
const DUE_DATE_SLACK_MS = 36 * 3_600_000;
/** No forge takes fewer. */
const MOST_TOPICS = 20;

type Problems = (string | false | undefined)[];

/** A forge may cut a description, and drop signs that it cannot store. */
function looksLike(ours: Label, theirs: Label): boolean {
  const start = (text: string): string => text.replace(/[^\p{L}\d]/gu, "").slice(0, 40);
  const digits = (color: string): string => color.replace("#", "").toLowerCase();
  return digits(ours.color) === digits(theirs.color) && start(ours.description) === start(theirs.description);
}

function problemsOf(texts: TextComparer, ours: Milestone, theirs: Milestone | undefined): Problems {
  const where = `The milestone "${ours.title}"`;
  if (!theirs) return [`${where} is missing`];
  const difference = texts.difference(ours.description, theirs.description);
  const isDue = Math.abs(Date.parse(ours.due_at ?? "") - Date.parse(theirs.due_at ?? "")) < DUE_DATE_SLACK_MS;
  return [
    theirs.state !== ours.state && `${where} is ${theirs.state}, not ${ours.state}`,
    difference && `${where}: its description ${difference}`,
    ours.due_at !== null && !isDue && `${where} is not due on ${ours.due_at.slice(0, 10)}`,
  ];
}

async function checkAbout(target: Target, { description, topics }: Expected["about"]): Promise<Problems> {
  const found = await target.about();
  const has = found.topics && plainTopics(found.topics);
  return [
    // The owner may have written another when making the project.
    description !== "" && found.description === "" && "The project's description is missing",
    ...plainTopics(topics)
      .slice(0, MOST_TOPICS)
      .map((topic) => has?.includes(topic) === false && `The topic "${topic}" is missing`),
  ];
}

export async function checkProject(
  target: Target,
  texts: TextComparer,
  { about, labels, keepsOwnLabels, milestones }: Expected,
): Promise<{ problems: string[]; notKept: string[] }> {
  const byKey = new Map((await target.labels()).map((label) => [labelKey(target, label.name), label]));
  const byTitle = new Map((await target.milestones()).map((each) => [each.title.trim(), each]));
  const [missing, unlike] = [new Array<string>(), new Array<string>()];
  for (const label of labels) {
    const found = byKey.get(labelKey(target, label.name));
    if (!found) missing.push(label.name);
    else if (!looksLike(label, found)) unlike.push(label.name);
  }
  const problems = [
    ...(await checkAbout(target, about)),
    ...missing.map((name) => `The label "${name}" is missing`),
    ...unlike.map((name) => !keepsOwnLabels && `The label "${name}" has another colour or description`),
    ...milestones.flatMap((each) => problemsOf(texts, each, byTitle.get(each.title.trim()))),
  ];
  return {
    problems: problems.filter((each) => typeof each === "string"),
    notKept: keepsOwnLabels
      ? gap("Labels with another colour or description, such as those that the target had already", unlike)
      : [],
  };
}
