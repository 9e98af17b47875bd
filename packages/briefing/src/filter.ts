// The filters of `list` and `search`. Each becomes a test of an item's summary.
import { BriefingError } from "./errors.js";
import { kindOf, loginsOf, type Mirror } from "./source/mirror.js";
import type { Summary } from "./source/summary.js";

/** People are given by their login, or as "@me". */
export interface Filter {
  /** "open", "closed", "merged" or "all". "closed" is everything that is not open. */
  state?: string;
  /** "issue", "pull", "merge-request", "discussion" or "all". "review", "pr" and "mr" each mean any code review. */
  kind?: string;
  /** An item must have all of them. */
  labels?: readonly string[];
  /** An item must have none of them. */
  withoutLabels?: readonly string[];
  author?: string;
  assignee?: string;
  /** Who has reviewed, or is asked to. */
  reviewer?: string;
  /** Who is the author, an assignee or a reviewer, has commented, or is mentioned. */
  involves?: string;
  /** "approved", "changes-requested" or "none". */
  review?: string;
  draft?: boolean;
  milestone?: string;
  /**
   * A span such as "3d", a date, a release's tag, or "release" for the last one. It counts from an item's
   * merging or closing if `state` asks for that, and otherwise from its last update.
   */
  since?: string;
  /** Default: 30. */
  limit?: number;
  /** How many items to skip. Default: 0. */
  offset?: number;
}

export type Test = (item: Summary) => boolean;
/** Checks a filter's value, and gives the test for one mirror's items. */
export type TestMaker = (value: string, mirror: Mirror) => Test;

export function choose<T>(what: string, word: string, choices: Readonly<Record<string, T>>): T {
  const name = word.toLowerCase().replaceAll("_", "-");
  if (Object.hasOwn(choices, name)) return choices[name] as T;
  const hint = `Choose from: ${Object.keys(choices).join(", ")}.`;
  throw new BriefingError("ERR_BAD_ARGUMENT", `There is no ${what} "${word}".`, hint);
}

export const STATES = {
  open: ({ facts }) => facts.state === "open",
  closed: ({ facts }) => facts.state !== "open",
  merged: ({ facts }) => facts.state === "merged",
  all: () => true,
} satisfies Record<string, Test>;

export function kindTests(mirror: Mirror): Record<string, Test> {
  const named = (name: string): [string, Test] => [name, ({ facts }) => facts.kind === name];
  const isReview: Test = ({ facts }) => kindOf(mirror, facts.kind)?.isReview === true;
  return {
    ...Object.fromEntries(["issue", "pull", "merge-request", "discussion"].map(named)),
    ...{ review: isReview, pr: isReview, mr: isReview, all: () => true },
  };
}

const REVIEWS = {
  approved: ({ review }) => review === "approved",
  "changes-requested": ({ review }) => review === "changes_requested",
  none: ({ review }) => review === "none",
} satisfies Record<string, Test>;

/** Makes the filter for a person who must be in one of an item's lists. */
export function among(listsOf: (item: Summary) => (readonly (string | null)[] | undefined)[]): TestMaker {
  return (login, mirror) => {
    const wanted = loginsOf(mirror, login);
    const isWanted = (each: string | null): boolean => each !== null && wanted.includes(each.toLowerCase());
    return (item) => listsOf(item).some((list) => list?.some(isWanted));
  };
}

function sameName(wanted: string): (name: string | null) => boolean {
  const key = wanted.normalize().toLowerCase();
  return (name) => name?.normalize().toLowerCase() === key;
}

export function hasLabel(label: string): Test {
  const isWanted = sameName(label);
  return ({ facts }) => facts.labels.some(isWanted);
}

export function not(test: Test): Test {
  return (item) => !test(item);
}

export const FILTERS = {
  state: (word) => choose<Test>("state", word, STATES),
  kind: (word, mirror) => choose("kind", word, kindTests(mirror)),
  review: (word) => choose<Test>("review state", word, REVIEWS),
  author: among(({ facts }) => [[facts.author]]),
  assignee: among(({ facts }) => [facts.assignees]),
  reviewer: among(({ reviewers, awaited }) => [reviewers, awaited]),
  involves: among(({ facts, commenters, mentioned, awaited }) => [
    [facts.author],
    facts.assignees,
    commenters,
    mentioned,
    awaited,
  ]),
  milestone: (title) => {
    const isWanted = sameName(title);
    return ({ facts }) => isWanted(facts.milestone);
  },
} satisfies Record<string, TestMaker>;

export function isSince(sinceMs: number, state = "all"): Test {
  const field = ["closed", "merged"].includes(state.toLowerCase()) ? "closed_at" : "updated_at";
  const since = new Date(sinceMs).toISOString();
  return ({ facts }) => (facts[field] ?? facts.updated_at ?? "") >= since;
}

/** The tests of every filter but `since`, whose meaning depends on all the mirrors. */
export function testsOf(mirror: Mirror, filter: Filter): Test[] {
  const { labels = [], withoutLabels = [], draft } = filter;
  const tests = Object.entries<TestMaker>(FILTERS).flatMap(([name, make]) => {
    const value = filter[name as keyof typeof FILTERS];
    return value === undefined ? [] : make(value, mirror);
  });
  if (draft !== undefined) tests.push(({ facts }) => facts.draft === draft);
  return [...tests, ...labels.map(hasLabel), ...withoutLabels.map(hasLabel).map(not)];
}
