// An item as queries see it: the values of its fields, and its texts.
import { isSpeech, type ChangedFile, type Entry } from "@x/format";
import type { Searchable, SearchableReview, Text, Values } from "@x/query";
import { mentionsIn } from "../activity/prose.js";
import { reviewersOf, verdictsOf } from "../activity/reviews.js";
import { nameOf } from "../entries.js";
import { loadDiff, type MirroredItem } from "../source/item.js";
import type { Facts } from "./facts.js";
import type { Mirror } from "../source/mirror.js";

/** A text of an item, with the comment or the commit that it is of. */
export interface ItemText extends Text {
  entry?: Entry;
}

function orMore(known: readonly string[], isWhole: boolean): Values {
  return isWhole ? known : [...known, null];
}

function pathsOf(
  { entries, incomplete, conversation_known }: MirroredItem,
  diff: ChangedFile[] | null,
): Values {
  const paths = [
    ...(diff ?? []).flatMap(({ path, previous_path }) => [path, previous_path]),
    ...entries.map(({ thread }) => thread?.path),
  ];
  const isCut = Object.keys(incomplete).some((file) => /^(files|changes)\./.test(file));
  return orMore(
    paths.flatMap((path) => path ?? []),
    diff !== null && !isCut && conversation_known,
  );
}

function reviewOf(
  mirror: Mirror,
  item: MirroredItem,
  facts: Facts,
  diff = loadDiff(mirror, item),
): SearchableReview {
  const { proposal, conversation_known: isKnown } = item;
  const voters = verdictsOf(item, mirror).map(({ author }) => nameOf(author));
  return {
    checks: facts.checks ?? null,
    conflicts: facts.conflicts ?? null,
    verdict: facts.verdict ?? null,
    base_branch: proposal?.base_branch ?? null,
    head_branch: proposal?.head_branch ?? null,
    reviewers: orMore([...reviewersOf(item), ...voters], isKnown),
    awaited: proposal?.awaited ?? [null],
    paths: item.withheld ? [] : pathsOf(item, diff),
  };
}

/** `diff` spares reading a review's changed files again. */
export function searchableOf(
  mirror: Mirror,
  item: MirroredItem,
  facts: Facts,
  diff?: ChangedFile[] | null,
): Searchable {
  const said = item.entries.filter((entry) => isSpeech(entry) && !entry.withheld);
  return {
    ...facts,
    source: mirror.manifest.identity,
    locked: item.locked === true,
    commenters: orMore(
      said.map(({ author }) => nameOf(author)),
      item.conversation_known,
    ),
    mentioned: orMore(
      [item, ...said].flatMap(({ body }) => mentionsIn(body)),
      item.conversation_known,
    ),
    review: item.key.kind.isReview ? reviewOf(mirror, item, facts, diff) : undefined,
  };
}

/** Of texts that match equally well, a hit shows the first. The title is shown anyway, so it is last. */
export function textsOf({ title, body, entries, proposal }: MirroredItem): ItemText[] {
  const commits = new Map(entries.flatMap((entry) => (entry.type === "commit" ? [[entry.sha, entry]] : [])));
  const inEvents = entries.filter(({ action }) => action !== undefined).map(({ sha }) => sha);
  const hashes = new Set([...commits.keys(), ...inEvents, proposal?.head_sha, proposal?.merge_sha]);
  return [
    { part: "body", text: body },
    ...entries.filter(isSpeech).map((entry): ItemText => ({ part: "comments", text: entry.body, entry })),
    ...[...hashes].flatMap((hash): ItemText | [] =>
      hash ? { part: "commits", text: hash, entry: commits.get(hash) } : [],
    ),
    { part: "title", text: title },
  ];
}
