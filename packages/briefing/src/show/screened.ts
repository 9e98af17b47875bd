// Reads a mirror as somebody outside this machine may see it.
import {
  bundleReader,
  placesIn,
  readMeta,
  screenedReader,
  screenFile,
  screenItem,
  type ItemKey,
  type Rule,
  type ScreenedItem,
} from "@x/format";
import type { Searchable, Text } from "@x/query";
import { passageOfText, type Passage } from "../search/passages.js";
import { loadItem, type MirroredItem } from "../source/item.js";
import { factsOf } from "../facts/facts.js";
import type { Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import { searchableOf, textsOf } from "../facts/searchable.js";
import { withheldIfSpam } from "../source/withheld.js";
import { savedFilesIn } from "./saved-files.js";
import { conversationOf, type Conversation, type ShowOptions } from "./show.js";

/** An item as queries see it, for a search of the reader's own. */
export interface ItemForSearch {
  fields: Searchable;
  texts: Text[];
  /** What a hit shows of each text, in the same order. */
  passages: Passage[];
}

export interface ScreenedConversation extends Pick<ScreenedItem, "withheld" | "leftOut"> {
  /** Undefined if it is withheld. */
  item?: Conversation;
  searchable?: () => ItemForSearch;
}

/** An open item's row can be newer than its bundle, or be all that there is of it. */
function screenRow(
  rule: Rule,
  rows: Rows,
  key: ItemKey,
  hasOwnFile: boolean,
): ScreenedConversation | undefined {
  const [main] = key.kind.files;
  if (!rows.indexRow(key) || placesIn(rule, main).every(({ keep }) => keep)) return undefined;
  const row = rows.listRow(key);
  const { value, leftOut } = screenFile(rule, main, row);
  // The index alone does not tell whether an item is confidential.
  return value === undefined && (row || !hasOwnFile) ? { withheld: "restricted", leftOut } : undefined;
}

/** Whether the rule keeps back all of an item, so that nothing should link to it. */
export function isWithheld({ dir }: Mirror, rule: Rule, key: ItemKey): boolean {
  const stored = bundleReader(dir, key);
  // Only the main file decides this, so the others need not be read.
  const mainOnly = (file: string): unknown => (file === key.kind.files[0] ? stored(file) : undefined);
  return screenItem(rule, key.kind, mainOnly, readMeta(dir, key)?.gone).withheld !== undefined;
}

function forSearch(mirror: Mirror, item: MirroredItem, shown: Conversation): ItemForSearch {
  const texts = textsOf(item);
  const fields = searchableOf(mirror, item, factsOf(mirror, item), shown.diff);
  return { fields, texts, passages: texts.map((text) => passageOfText(item, text)) };
}

/** Like `conversations`, but with nothing that the rule keeps back. */
export function* screenedConversations(
  mirror: Mirror,
  rule: Rule,
  options: Pick<ShowOptions, "diff" | "earlier"> = {},
): Generator<ScreenedConversation> {
  const rows = new Rows(mirror);
  // An export of everything has the saved uploads beside the directories of the items. Any other has none as files.
  const savedFiles = rule.givesDeleted ? savedFilesIn(mirror, "..") : undefined;
  for (const key of rows.keys().values()) {
    const stored = bundleReader(mirror.dir, key);
    const screened = screenItem(rule, key.kind, stored, readMeta(mirror.dir, key)?.gone);
    const refusal = screened.withheld
      ? screened
      : screenRow(rule, rows, key, stored(key.kind.files[0]) !== undefined);
    const item = refusal ? undefined : loadItem(mirror, key, rows, screenedReader(screened, stored));
    if (refusal) yield refusal;
    if (!item) continue;
    const shown = conversationOf(mirror, item, options, { savedFiles });
    const searched = rule.givesDeleted ? item : { ...item, entries: item.entries.map(withheldIfSpam) };
    yield { item: shown, leftOut: screened.leftOut, searchable: () => forSearch(mirror, searched, shown) };
  }
}
