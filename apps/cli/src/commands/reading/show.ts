import {
  conversationText,
  fitConversation,
  markRead,
  plural,
  readItem,
  type Conversation,
  type ShowOptions,
} from "@x/briefing";
import { printableJson } from "@x/format";
import { print, terminal, warn } from "./output.js";
import { openItem, type SourceFlags } from "./sources.js";

export type Format = "text" | "markdown" | "json";

async function rendererFor(format: Format): Promise<(item: Conversation) => string> {
  if (format === "markdown") return (await import("./markdown.js")).conversationMarkdown;
  return format === "json"
    ? (item) => `${printableJson(item)}\n`
    : (item) => conversationText(item, terminal());
}

export interface ShowFlags extends SourceFlags, ShowOptions {
  format?: Format;
  maxChars?: number;
  new?: boolean;
  ack?: boolean;
}

export async function showCommand(
  first: string,
  second: string | undefined,
  flags: ShowFlags,
): Promise<void> {
  const { mirror, reference } = await openItem(first, second, flags);
  const { item, unshown, offer } = readItem(mirror, reference, { ...flags, onlyNew: flags.new });
  const render = await rendererFor(flags.format ?? (flags.json ? "json" : "text"));
  const parts = new Map<string, Conversation>();
  const renderAndKeep = (part: Conversation): string => {
    const text = render(part);
    parts.set(text, part);
    return text;
  };
  const text = fitConversation(item, renderAndKeep, flags.maxChars ?? Infinity);
  if (!(await print(text)) || !flags.ack) return;
  const missed = unshown(parts.get(text));
  if (missed === 0) markRead(mirror, offer());
  else
    warn(
      `It is not marked as read, since this leaves out ${plural(missed, "new comment")}. --new --ack shows all that is new.`,
    );
}
