// What people wrote in an item, who they are, and which of it an update loses.
import {
  hunkUpTo,
  isSpeech,
  type ChangedFile,
  type EarlierText,
  type Entry,
  type Item,
  type Text,
  type Thread,
} from "@x/format";
import { lostNames, namesOf } from "./names.js";

/** Who resolved a thread is no part of a comment, and their name is kept by other rules. */
function placeOf(thread: Thread): Text["thread"] {
  const { id, path, line, start_line, start_side, written_on, side, hunk, outdated } = thread;
  if (path === null) return { id, path, line };
  return { id, path, line, start_line, start_side, written_on, side, hunk, outdated };
}

function entryText(entry: Entry): Text {
  const { id = "", type, body, author, at, updated_at = null, thread, attached, restricted, hidden } = entry;
  return {
    id,
    type: type === "review" ? "review" : thread?.path ? "code_comment" : "comment",
    text: body,
    author: author?.login ?? null,
    created_at: at,
    updated_at,
    ...(thread && { thread: placeOf(thread) }),
    ...(entry.recorded_suggestions && { recorded_suggestions: entry.recorded_suggestions }),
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
  // A comment can consist of attached files alone.
  const hasContent = ({ id, text, attached }: Text): boolean =>
    text !== "" || (!!attached && !current.has(id));
  const words = before.filter(
    (each) => !isName(each) && hasContent(each) && current.get(each.id) !== each.text,
  );
  return [...words, ...lostNames(before.filter(isName), after.filter(isName))].map((lost) => ({
    ...lost,
    change: current.has(lost.id) && !isName(lost) ? "edited" : "deleted",
    noticed_at: noticedAt,
  }));
}

/** Where a forge keeps no code with a comment, takes it from the diff that the comment stood on, before that is replaced too. */
export function withTheirCode(
  texts: readonly EarlierText[],
  diff: () => ChangedFile[] | null | undefined,
): EarlierText[] {
  const lacksCode = ({ thread }: EarlierText): boolean => !!thread?.line && !thread.hunk && !thread.outdated;
  const files = (texts.some(lacksCode) && diff()) || [];
  return texts.map((text) =>
    text.thread && lacksCode(text)
      ? { ...text, thread: { ...text.thread, hunk: hunkUpTo(text.thread, files) } }
      : text,
  );
}
