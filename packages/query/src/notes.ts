// Tells what a query's answer may not show: a name that no item has, and items that could not be judged.
import type { Corpus } from "./corpus.js";
import { fieldNames, fields } from "./fields/table.js";
import { PATH } from "./fields/values.js";
import { testOf, UNKNOWN, type Answers, type Matcher } from "./match.js";
import { didYouMean } from "./nearest.js";
import type { FieldClause } from "./query.js";

/** Every value that any item has in these fields. */
export function namesIn(corpora: readonly Pick<Corpus, "column">[], names: readonly string[]): Set<string> {
  const found = new Set<string>();
  for (const { distinct } of corpora.flatMap(({ column }) => names.map(column)))
    for (const values of distinct) for (const value of values) if (value !== null) found.add(value);
  return found;
}

/** A path's directories and names too, since any of those may have been meant. */
function withPieces(path: string): string[] {
  const names = path.split("/");
  return names.flatMap((name, at) => [name, names.slice(0, at + 1).join("/")]);
}

export function notesOnNames(
  corpora: readonly Corpus[],
  clauses: readonly FieldClause[],
  nowMs: number,
): string[] {
  const known = new Map<string, string[]>();
  function valuesIn(names: readonly string[]): string[] {
    if (!known.has(names.join())) known.set(names.join(), [...namesIn(corpora, names)]);
    return known.get(names.join()) ?? [];
  }
  const notes = clauses.flatMap((clause) => {
    const { name, value } = clause;
    const takes = fields.get(name)?.takes;
    if (!corpora[0] || !takes?.isOpenEnded || value === null || value.toLowerCase() === "@me") return [];
    const fits = testOf(clause, corpora[0], nowMs);
    if (valuesIn([name]).some(fits)) return [];
    // Somebody who was never an assignee is still spelt right if they wrote a comment.
    const all = valuesIn(fieldNames((field) => field.takes.name === takes.name));
    if (all.some(fits)) return [];
    const offer = didYouMean(value, takes === PATH ? [...new Set(all.flatMap(withPieces))] : all);
    return `No mirrored item has the ${takes.name} "${value}".${offer}`;
  });
  return [...new Set(notes)];
}

export function noteOnUndecided({ corpus, byField }: Matcher, answers: Answers): string[] {
  if (!answers.includes(UNKNOWN)) return [];
  const positions = [...answers.keys()].filter((at) => answers[at] === UNKNOWN);
  const names = byField.flatMap(([name, own]) =>
    positions.some((at) => own[at] === UNKNOWN) ? `"${name}:"` : [],
  );
  const [items, are] = positions.length === 1 ? ["1 item", "is"] : [`${positions.length} items`, "are"];
  return [
    `${corpus.name}: ${items} ${are} left out, because the mirror does not know the answer to ${[...new Set(names)].join(" or ")} for ${positions.length === 1 ? "it" : "them"}.`,
  ];
}
