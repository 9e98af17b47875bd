// Dependencies and sub-issues. Only the timeline names them: an issue's own file just counts them.
import { loose, referenceTo, standingRelations, textField, type Fields, type Relation } from "@x/format";

/** By the start of an event's name. */
const RELATIONS = new Map<string, Relation["type"]>([
  ["blocked_by", "blocked_by"],
  ["blocking", "blocks"],
  ["parent_issue", "parent"],
  ["sub_issue", "child"],
]);

/** The repository and the number in the address of an item's page, or of the item in the API. */
function partsOf(address: unknown): { repository: string; number: number } | undefined {
  const [, repository, number] =
    /([^/]+\/[^/]+)\/(?:issues|pulls?)\/(\d+)$/.exec(loose.text(address).slice(-300)) ?? [];
  return repository === undefined ? undefined : { repository, number: Number(number) };
}

/** Of an item that may be in a private repository, a published copy has only the number, which must not pass for ours. */
function nameOf(other: Fields, own: Fields): Omit<Relation, "type"> {
  const address = partsOf(other.html_url ?? other.url);
  const repository = textField(other, "repository", "full_name") ?? address?.repository;
  const number = loose.integer(other.number) ?? address?.number;
  if (repository === undefined || number === undefined) return { reference: null, url: null };
  const page = loose.url(own.html_url)?.replace(/(\/[^/]+){4}$/, `/${repository}/issues/${number}`);
  return {
    reference: referenceTo(repository, number, partsOf(own.html_url)?.repository ?? ""),
    url: loose.url(other.html_url ?? page),
  };
}

/** What an event such as "blocked_by_added" is about. It has the other item in a field named like its start. */
export function relationIn(event: Fields, own: Fields): Relation | undefined {
  const [, name = ""] = /^(.*)_(?:added|removed)$/.exec(loose.text(event.event)) ?? [];
  const type = RELATIONS.get(name);
  return type && { type, ...nameOf(loose.record(event[name]), own) };
}

export function relations(own: Fields, timeline: unknown): Relation[] {
  const standing = standingRelations(
    loose.records(timeline).flatMap((event) => {
      const relation = relationIn(event, own);
      return relation ? { ...relation, isRemoval: loose.text(event.event).endsWith("_removed") } : [];
    }),
  );
  if (!partsOf(own.parent_issue_url)) return standing;
  const parent: Relation = { type: "parent", ...nameOf({ url: own.parent_issue_url }, own) };
  return [parent, ...standing.filter(({ type }) => type !== "parent")];
}
