// Reads the text that a hit's snippet comes from. The index holds no whole text.
import { earlierPath, type Entry, type HiddenReason } from "@x/format";
import type { Match } from "@x/query";
import { revealed } from "../invisible.js";
import { fileOf, loadDescription, loadItem, type MirroredItem } from "../source/item.js";
import { kindOf } from "../source/mirror.js";
import { textsOf, type ItemText } from "../facts/searchable.js";
import type { QuerySource } from "./source.js";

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
  /** The text is of a comment that only members see. Absent otherwise. */
  snippet_restricted?: true;
  /** Why a moderator hid the comment that the text is of. Absent otherwise. */
  snippet_hidden?: HiddenReason;
}

export interface Passage extends Origin {
  text: string;
}

function marksOf({ restricted, hidden }: Pick<Entry, "restricted" | "hidden">): Partial<Origin> {
  return { ...(restricted && { snippet_restricted: true }), ...(hidden && { snippet_hidden: hidden }) };
}

/** One of the texts of `textsOf`, as a hit shows it. */
export function passageOfText(item: MirroredItem, { part, text, entry }: ItemText): Passage {
  const isComment = part === "comments" && entry !== undefined;
  return {
    text: part === "commits" ? `commit ${text} ${entry?.body.split("\n", 1).join() ?? ""}` : text,
    file: entry ? fileOf(item, entry.file) : item.file,
    entry_id: (isComment && entry.id) || null,
    entry_url: (isComment && entry.url) || null,
    snippet_author: (isComment ? entry : item).author?.login ?? null,
    earlier: false,
    ...(isComment && marksOf(entry)),
  };
}

export function passageOf(source: QuerySource, { position, text: number }: Match): Passage {
  const { mirror, rows, cache, corpus, words, earlier, anchor } = source;
  const facts = cache.facts(position);
  const kind = kindOf(mirror, facts.kind);
  const own = {
    file: facts.file,
    entry_id: null,
    entry_url: null,
    snippet_author: facts.author,
    earlier: false,
  };
  if (!kind || facts.withheld) return { ...own, text: "" };
  const key = { kind, number: facts.number };
  // What an assistant must not see is taken out before a text is cut, since a piece does not tell what is code.
  const [prose, literal] = mirror.assistant ? [mirror.assistant.visibleProse, revealed] : [String, String];
  const isReferred = corpus.referred?.includes(position);
  const ordinal = number < 0 || isReferred ? 0 : number - (words?.itemEnds[position - 1] ?? 0);
  if (ordinal === 0 && !(isReferred && anchor) && facts.details === "current") {
    const { body, file } = loadDescription(mirror, key);
    return { ...own, file, text: prose(body) };
  }
  const item = loadItem(mirror, key, rows);
  if (!item) return { ...own, text: "" };

  const former = isReferred
    ? undefined
    : [...(earlier?.values() ?? [])].flat()[number - (words?.ends.length ?? 0)];
  if (former) {
    const { id, type, text, author } = former;
    const entry_id = ["title", "body", "name"].includes(type) ? null : id;
    const marks = marksOf(item.entries.find((entry) => entry.id === id) ?? former);
    return {
      text,
      file: earlierPath(key),
      entry_id,
      entry_url: null,
      snippet_author: author,
      earlier: true,
      ...marks,
    };
  }
  const texts = textsOf(item);
  const named = isReferred && anchor ? texts.find(({ entry }) => entry?.id === anchor) : undefined;
  // A sync may have taken the text away since the index was read.
  const shown = named ?? texts[ordinal] ?? { part: "body", text: item.body };
  const passage = passageOfText(item, shown);
  return {
    ...passage,
    text: (shown.part === "title" || shown.part === "commits" ? literal : prose)(passage.text),
  };
}
