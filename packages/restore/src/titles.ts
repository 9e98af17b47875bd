// An item's title and labels, within what every forge takes.
import { escaped } from "./links.js";
import type { SourceItem } from "./source.js";

const DISCUSSION_LABEL = "discussion";
/** Every forge takes 255, and a draft's title gains a prefix. */
const TITLE_BYTES = 245;
const DRAFT_PREFIX = /^((WIP|Draft):|[[(](WIP|Draft)[\])])\s*/i;

export function withoutDraftPrefix(title: string): string {
  return title.replace(DRAFT_PREFIX, "");
}

/** The target marks a draft in its own way. The remark has the whole of a title that had to be cut. */
export function titleOf(
  item: SourceItem,
  change: (title: string) => string,
): { title: string; remark: string | false } {
  const whole = item.draft ? withoutDraftPrefix(item.title) : item.title;
  const bytes = Buffer.from(change(whole.replace(/[\r\n]+/g, " ").trim()));
  if (bytes.length <= TITLE_BYTES) return { title: bytes.toString() || "(no title)", remark: false };
  const title = `${bytes.toString("utf8", 0, TITLE_BYTES - 3).replace(/\ufffd$/, "")}…`;
  return { title, remark: `Its whole title: ${escaped(whole)}` };
}

export function labelsOf({ labels, key }: SourceItem): string[] {
  // A label that an item has twice fails a whole import.
  return [...new Set(key.kind.name === "discussion" ? [...labels, DISCUSSION_LABEL] : labels)];
}
