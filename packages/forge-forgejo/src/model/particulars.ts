import {
  dayOf,
  field,
  loose,
  particulars,
  referenceTo,
  standingRelations,
  textField,
  type Fields,
  type Particulars,
  type RelationChange,
} from "@x/format";

/** The server writes the same entry on both items, so the timeline does not tell which of them waits. */
function dependencyIn({ type, dependent_issue: other }: Fields, ownRepository: string): RelationChange | [] {
  if (type !== "add_dependency" && type !== "remove_dependency") return [];
  const [repository, number] = [
    textField(other, "repository", "full_name"),
    loose.integer(field(other, "number")),
  ];
  return {
    type: "dependency",
    isRemoval: type === "remove_dependency",
    reference: repository && number ? referenceTo(repository, number, ownRepository) : null,
    url: loose.url(field(other, "html_url")),
  };
}

/**
 * Each entry that adds time has the record of it. An entry that deletes time has only an amount in rounded words,
 * so after one of those the sum is not known.
 */
function secondsSpent(timeline: readonly Fields[]): number | null {
  if (timeline.some(({ type }) => type === "delete_time_manual")) return null;
  const amounts = timeline
    .filter(({ type }) => type === "add_time_manual" || type === "stop_tracking")
    .map((row) => loose.integer(field(row, "tracked_time", "time")));
  return amounts.includes(null) ? null : amounts.reduce<number>((sum, amount) => sum + (amount ?? 0), 0);
}

export function particularsOf(raw: Fields, rows: unknown): Particulars {
  const timeline = loose.records(rows);
  const repository = textField(field(raw, "base", "repo") ?? raw.repository, "full_name") ?? "";
  const lock = timeline.findLast(({ type }) => type === "lock");
  return particulars({
    lock_reason: raw.is_locked === true && loose.text(lock?.body).toLowerCase(),
    due_on: dayOf(raw.due_date),
    milestone_due_on: dayOf(field(raw, "milestone", "due_on")),
    pinned: Boolean(raw.pin_order),
    time_spent_seconds: secondsSpent(timeline),
    time_estimate_seconds: loose.integer(raw.time_estimate),
    relations: standingRelations(timeline.flatMap((row) => dependencyIn(row, repository))),
  });
}
