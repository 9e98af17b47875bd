import { BriefingError } from "./errors.js";
import type { State } from "./source/item.js";
import type { Facts } from "./source/listing.js";
import { loginKey, type Mirror } from "./source/mirror.js";

export interface Filter {
  /** "open", "closed", "merged" or "all". "closed" is everything that is not open. */
  state?: string;
  /** "issue", "pull" or "merge-request"; "review", "pr" and "mr" each mean both of the latter. */
  kind?: string;
  /** An item must have all of them. */
  labels?: readonly string[];
  /** A login, or "@me". */
  author?: string;
  assignee?: string;
  /** Default: 30. */
  limit?: number;
}

export const DEFAULT_LIMIT = 30;

const isOpen = (state: State): boolean => state === "open";
const STATES = new Map<string, (state: State) => boolean>([
  ["open", isOpen],
  ["closed", (state) => !isOpen(state)],
  ["merged", (state) => state === "merged"],
  ["all", () => true],
]);

const isReview = (kind: string): boolean => kind !== "issue";
const KINDS = new Map<string, (kind: string) => boolean>([
  ...["issue", "pull", "merge-request"].map((name) => [name, (kind: string) => kind === name] as const),
  ...["review", "pr", "mr"].map((name) => [name, isReview] as const),
]);

function choose<T>(what: string, word: string, choices: Map<string, T>): T {
  const choice = choices.get(word.toLowerCase());
  if (choice) return choice;
  const hint = `Choose from: ${[...choices.keys()].join(", ")}.`;
  throw new BriefingError("ERR_BAD_ARGUMENT", `There is no ${what} "${word}".`, hint);
}

function whoIs(login: string, mirror: Mirror): (candidate: string | null) => boolean {
  const wanted = login === "@me" ? mirror.me : [loginKey(login)];
  if (wanted.length > 0) return (candidate) => candidate !== null && wanted.includes(candidate.toLowerCase());
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `It is not known who "@me" is in ${mirror.manifest.identity}.`,
    'Give the login itself, or use a configuration file that sets "me".',
  );
}

/** Checks a filter, and gives the test for one mirror's items. */
export function matcher(mirror: Mirror, filter: Filter & { state: string }): (facts: Facts) => boolean {
  const state = choose("state", filter.state, STATES);
  const kind = filter.kind === undefined ? undefined : choose("kind", filter.kind, KINDS);
  const author = filter.author === undefined ? undefined : whoIs(filter.author, mirror);
  const assignee = filter.assignee === undefined ? undefined : whoIs(filter.assignee, mirror);
  const labelKey = (label: string): string => label.normalize().toLowerCase();
  const labels = (filter.labels ?? []).map(labelKey);
  return (facts) =>
    state(facts.state) &&
    (!kind || kind(facts.kind)) &&
    (!author || author(facts.author)) &&
    (!assignee || facts.assignees.some(assignee)) &&
    labels.every((label) => facts.labels.some((each) => labelKey(each) === label));
}
