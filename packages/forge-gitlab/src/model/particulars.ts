import {
  dayOf,
  field,
  loose,
  particulars,
  standingRelations,
  type Entry,
  type Fields,
  type Particulars,
  type Relation,
  type RelationChange,
} from "@x/format";

/** An item's own file does not name the items that it is linked to. Only its system notes do. */
const LINKS: [RegExp, Relation["type"]][] = [
  [/^marked this \w+(?: \w+)? as related to (.*)/, "related"],
  [/^marked this \w+(?: \w+)? as blocked by (.*)/, "blocked_by"],
  [/^marked this \w+(?: \w+)? as blocking (.*)/, "blocks"],
  [/^marked this \w+(?: \w+)? as a duplicate of (.*)/, "duplicate_of"],
  [/^(?:added|removed) (.*) as child \w+/, "child"],
  [/^removed child \w+(?: result)? (.*)/, "child"],
  [/^(?:added|removed) (.*) as parent \w+/, "parent"],
  [/^removed parent \w+ (.*)/, "parent"],
];
/** This one note ends a link of any of these types. */
const UNLINK = /^removed the relation with (.*)/;
const UNLINKED: Relation["type"][] = ["related", "blocked_by", "blocks"];
/** A published copy has these words in the place of another project's item. */
const MASKED = "(in another project)";
const REFERENCE = /(?<=^|\s)(?:[\w./-]*[#!&]\d+|\(in another project\))/g;

function changesIn({ body }: Entry, page: string | null): RelationChange[] {
  const isRemoval = body.startsWith("removed");
  const changes = (type: Relation["type"], names = ""): RelationChange[] =>
    (names.match(REFERENCE) ?? []).map((name) => ({
      type,
      isRemoval,
      reference: name === MASKED ? null : name,
      url: (name.startsWith("#") && page?.replace(/\w+\/\d+$/, `issues/${name.slice(1)}`)) || null,
    }));
  return [
    ...LINKS.flatMap(([pattern, type]) => changes(type, pattern.exec(body)?.[1])),
    ...UNLINKED.flatMap((type) => changes(type, UNLINK.exec(body)?.[1])),
  ];
}

export function particularsOf(raw: Fields, entries: readonly Entry[]): Particulars {
  const notes = entries.filter(({ type, action }) => type === "event" && !action);
  const [type, severity] = [loose.text(raw.issue_type), loose.text(raw.severity).toLowerCase()];
  return particulars({
    due_on: dayOf(raw.due_date),
    milestone_due_on: dayOf(field(raw, "milestone", "due_date")),
    category: type !== "issue" && type.replaceAll("_", " "),
    weight: loose.integer(raw.weight),
    severity: severity !== "unknown" && severity,
    time_spent_seconds: loose.integer(field(raw, "time_stats", "total_time_spent")),
    time_estimate_seconds: loose.integer(field(raw, "time_stats", "time_estimate")),
    relations: standingRelations(notes.flatMap((note) => changesIn(note, loose.url(raw.web_url)))),
  });
}
