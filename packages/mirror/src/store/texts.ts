// What people wrote in an item, and which of it an update loses.
import { isSpeech, type EarlierText, type Entry, type Item } from "../model.js";

export type Text = Omit<EarlierText, "change" | "noticed_at">;

function entryText({ id = "", type, body, author, at, updated_at = null, thread }: Entry): Text {
  return {
    id,
    type: type === "review" ? "review" : thread?.path ? "code_comment" : "comment",
    text: body,
    author: author?.login ?? null,
    created_at: at,
    updated_at,
    ...(thread && { thread: { id: thread.id, path: thread.path, line: thread.line } }),
  };
}

/** Everything that people wrote in an item. */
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
  ];
}

/** The texts of `before` that `after` lacks, or has in other words. */
export function lostTexts(before: readonly Text[], after: readonly Text[], noticedAt: string): EarlierText[] {
  const current = new Map(after.map(({ id, text }) => [id, text]));
  return before
    .filter(({ id, text }) => text !== "" && current.get(id) !== text)
    .map((lost) => ({ ...lost, change: current.has(lost.id) ? "edited" : "deleted", noticed_at: noticedAt }));
}
