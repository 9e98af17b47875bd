// The qualifiers of a query, as the forges' own searches have them.
import { BriefingError } from "../errors.js";
import {
  among,
  choose,
  FILTERS,
  hasLabel,
  kindTests,
  not,
  STATES,
  type Test,
  type TestMaker,
} from "../filter.js";
import type { Mirror } from "../source/mirror.js";

export interface Qualifier {
  name: string;
  /** An item passes if any of them fits, as in `label:bug,crash`. */
  values: string[];
  negated: boolean;
}

const isDraft: Test = ({ facts }) => facts.draft;

const is: TestMaker = (word, mirror) =>
  choose("value of is:", word, {
    ...STATES,
    ...kindTests(mirror),
    "pull-request": FILTERS.kind("review", mirror),
    unmerged: ({ facts }) =>
      facts.state === "closed" && facts.kind !== "issue" && facts.kind !== "discussion",
    draft: isDraft,
  });

const ABSENCES = {
  label: ({ facts }) => facts.labels.length === 0,
  assignee: ({ facts }) => facts.assignees.length === 0,
  milestone: ({ facts }) => facts.milestone === null,
} satisfies Record<string, Test>;

const DAY = String.raw`\d{4}-\d\d-\d\d`;
const DAYS = new RegExp(String.raw`^(?:([<>]=?|)(${DAY})|(${DAY}|\*)\.\.(${DAY}|\*))$`);

function onDays(field: "created_at" | "updated_at" | "closed_at", state: Test = STATES.all): TestMaker {
  return (text) => {
    const [whole, sign = "", day = "", from = "*", to = "*"] = DAYS.exec(text) ?? [];
    if (whole === undefined) {
      const hint = "Give it as 2026-01-31, >=2026-01-31, <2026-01-31 or 2026-01-01..2026-01-31.";
      throw new BriefingError("ERR_BAD_ARGUMENT", `"${text}" is not a day or a range of days.`, hint);
    }
    const fits = (own: string): boolean =>
      day === ""
        ? (from === "*" || own >= from) && (to === "*" || own <= to)
        : (sign || "=").includes(own === day ? "=" : own < day ? "<" : ">");
    return (item) => state(item) && item.facts[field] !== null && fits(item.facts[field].slice(0, 10));
  };
}

/** GitHub's search writes the account "dependabot[bot]" as "app/dependabot". */
function person(make: TestMaker): TestMaker {
  return (login, mirror) => make(login.replace(/^app\/(.+)/, "$1[bot]"), mirror);
}

const QUALIFIERS: Record<string, TestMaker> = {
  is,
  state: FILTERS.state,
  type: is,
  label: hasLabel,
  milestone: FILTERS.milestone,
  review: FILTERS.review,
  draft: (word) => choose("value of draft:", word, { true: isDraft, false: not(isDraft) }),
  no: (word) => choose<Test>("value of no:", word, ABSENCES),
  author: person(FILTERS.author),
  assignee: person(FILTERS.assignee),
  involves: person(FILTERS.involves),
  reviewer: person(FILTERS.reviewer),
  commenter: person(among(({ commenters }) => [commenters])),
  mentions: person(among(({ mentioned }) => [mentioned])),
  "reviewed-by": person(among(({ reviewers }) => [reviewers])),
  "review-requested": person(among(({ awaited }) => [awaited])),
  created: onDays("created_at"),
  updated: onDays("updated_at"),
  closed: onDays("closed_at", STATES.closed),
  merged: onDays("closed_at", STATES.merged),
  repo(name, { manifest }) {
    const isMeant = `/${manifest.identity}`.toLowerCase().endsWith(`/${name.toLowerCase()}`);
    return () => isMeant;
  },
};

/** `in:` is no test of an item: it says which of its texts are searched. */
export function isQualifier(name: string): boolean {
  return name === "in" || Object.hasOwn(QUALIFIERS, name);
}

export function qualifierTests(qualifiers: readonly Qualifier[], mirror: Mirror): Test[] {
  return qualifiers.flatMap(({ name, values, negated }) => {
    const make = QUALIFIERS[name];
    const tests = make && values.map((value) => make(value, mirror));
    return tests ? (item) => tests.some((test) => test(item)) !== negated : [];
  });
}

/** Names the forges' other qualifiers in a query, which would otherwise silently find nothing. */
export function unsupportedQualifiers(query: string): string[] {
  const others =
    /(?<!\S)-?(?:sort|org|user|comments|reactions|base|head|status|linked|project|team|reason):(?=[^\s:])/g;
  return (query.match(others) ?? []).map(
    (name) => `"${name}" is no qualifier here, so it was searched for as text.`,
  );
}
