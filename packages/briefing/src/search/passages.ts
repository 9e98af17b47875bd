// The texts of an item that a snippet may come from.
import { earlierPath, isSpeech, type EarlierText } from "@x/mirror/read";
import { fileOf, loadDescription, loadItem, type MirroredItem } from "../source/item.js";
import type { Facts } from "../source/listing.js";
import { kindOf, type Mirror } from "../source/mirror.js";
import type { Rows } from "../source/rows.js";
import { fieldOf } from "./earlier.js";
import { hashesOf, type Field } from "./word-index.js";

/** Where a text is from. */
export interface Origin {
  /** The file that holds the text. */
  file: string;
  /** The `id` of the comment or review that the text is of. Null for the item's own texts. */
  entry_id: string | null;
  /** That comment's address on the forge. */
  entry_url: string | null;
  snippet_author: string | null;
  /** Whether the text has since been edited or deleted. */
  earlier: boolean;
}

export interface Passage extends Origin {
  text: string;
}

export interface Passages {
  /** What to show if no passage has a term. */
  description: Passage;
  /** Best first. They are read from the mirror as they are reached. */
  candidates: Iterable<Passage>;
}

function* commentsOf(item: MirroredItem, own: Origin): Generator<Passage> {
  for (const { body, file, id = null, url = null, author } of item.entries.filter(isSpeech)) {
    const snippet_author = author?.login ?? null;
    yield { ...own, text: body, file: fileOf(item, file), entry_id: id, entry_url: url, snippet_author };
  }
}

function* commitsOf(item: MirroredItem, own: Origin): Generator<Passage> {
  for (const hash of hashesOf(item)) {
    const commit = item.entries.find(({ type, sha }) => type === "commit" && sha === hash);
    const text = `commit ${hash} ${commit?.body.split("\n", 1).join() ?? ""}`;
    yield { ...own, text, file: commit ? fileOf(item, commit.file) : own.file };
  }
}

/** `fields` are those in which the index found a term. */
export function passagesOf(
  mirror: Mirror,
  facts: Facts,
  { rows, fields, earlier }: { rows: Rows; fields: readonly Field[]; earlier: readonly EarlierText[] },
): Passages {
  const kind = kindOf(mirror, facts.kind);
  const key = kind && { kind, number: facts.number };
  let whole: MirroredItem | undefined;
  const loadWhole = (): MirroredItem | undefined => (whole ??= key && loadItem(mirror, key, rows));
  const { body = "", file = facts.file } =
    (key && facts.details === "current" ? loadDescription(mirror, key) : loadWhole()) ?? {};
  const own = { file, entry_id: null, entry_url: null, snippet_author: facts.author, earlier: false };
  const description = { ...own, text: body };

  function* candidates(): Generator<Passage> {
    if (fields.includes("body")) yield description;
    const item = fields.includes("commits") || fields.includes("comments") ? loadWhole() : undefined;
    if (item && fields.includes("commits")) yield* commitsOf(item, own);
    if (item && fields.includes("comments")) yield* commentsOf(item, own);
    // The title is shown anyway, so it comes after the other current texts.
    if (fields.includes("title")) yield { ...own, text: facts.title };
    for (const text of earlier) {
      if (!key || !fields.includes(fieldOf(text))) continue;
      const entry_id = fieldOf(text) === "comments" ? text.id : null;
      yield {
        ...own,
        text: text.text,
        file: earlierPath(key),
        entry_id,
        snippet_author: text.author,
        earlier: true,
      };
    }
  }
  return { description, candidates: candidates() };
}
