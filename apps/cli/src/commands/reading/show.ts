import { conversationText, fitConversation, show, type Conversation, type ShowOptions } from "@x/briefing";
import { printableJson } from "@x/format";
import { print, terminal } from "./output.js";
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
}

export async function showCommand(
  first: string,
  second: string | undefined,
  flags: ShowFlags,
): Promise<void> {
  const { mirror, reference } = await openItem(first, second, flags);
  const item = show(mirror, reference, flags);
  const render = await rendererFor(flags.format ?? (flags.json ? "json" : "text"));
  await print(fitConversation(item, render, flags.maxChars ?? Infinity));
}
