// What people wrote in an item, who they are, and which of it an update loses.
import { isSpeech, type EarlierText, type Entry, type Item, type Text } from "@x/format";
import { lostNames, namesOf } from "./names.js";

function entryText(entry: Entry): Text {
  const { id = "", type, body, author, at, updated_at = null, thread, attached, restricted, hidden } = entry;
  return {
    id,
    type: type === "review" ? "review" : thread?.path ? "code_comment" : "comment",
    text: body,
    author: author?.login ?? null,
    created_at: at,
    updated_at,
    ...(thread && { thread: { id: thread.id, path: thread.path, line: thread.line } }),
    ...(attached && { attached }),
    ...(restricted && { restricted }),
    ...(hidden && { hidden }),
  };
}

export function isName({ type }: Text): boolean {
  return type === "name";
}

/** Everything that people wrote in an item, and their names. */
export function textsOf(item: Item): Text[] {
  const own = {
    author: item.author?.login ?? null,
    created_at: item.created_at,
    updated_at: item.updated_at,
  };
  return [
    { id: "title", type: "title", text: item.title, ...own },
    { id: "body", type: "body", text: item.body, ...own },
    ...item.entries.filter((entry) => isSpeech(entry) && entry.id !== undefined).map(entryText),
    ...namesOf(item),
  ];
}

/** The texts of `before` that `after` lacks, or has in other words, and the names of deleted accounts. */
export function lostTexts(before: readonly Text[], after: readonly Text[], noticedAt: string): EarlierText[] {
  const current = new Map(after.map(({ id, text }) => [id, text]));
  const words = before.filter(
    (each) => !isName(each) && each.text !== "" && current.get(each.id) !== each.text,
  );
  return [...words, ...lostNames(before.filter(isName), after.filter(isName))].map((lost) => ({
    ...lost,
    change: current.has(lost.id) && !isName(lost) ? "edited" : "deleted",
    noticed_at: noticedAt,
  }));
}
