import {
  BriefingError,
  conversationMarkdown,
  conversationText,
  fitConversation,
  locate,
  show,
  type Conversation,
  type ShowOptions,
} from "@x/briefing";
import { printableJson } from "@x/mirror/read";
import { print, terminal } from "./output.js";
import { isMirror, openSources, type SourceFlags } from "./sources.js";

const FORMATS = {
  text: (item) => conversationText(item, terminal()),
  markdown: (item) => conversationMarkdown(item),
  json: (item) => `${printableJson(item)}\n`,
} satisfies Record<string, (item: Conversation) => string>;

export interface ShowFlags extends SourceFlags, ShowOptions {
  format?: keyof typeof FORMATS;
  maxChars?: number;
}

export async function showCommand(
  first: string,
  second: string | undefined,
  flags: ShowFlags,
): Promise<void> {
  if (second === undefined && !/^\d+$/.test(first) && isMirror(first)) {
    throw new BriefingError(
      "ERR_BAD_ARGUMENT",
      "The item's number is missing.",
      "Give it as 12, or in quotes as '!12' for a merge request. A shell drops #12 as a comment.",
    );
  }
  const needsMe = flags.since?.toLowerCase() === "mine" && flags.me === undefined;
  const { mirrors } = await openSources(second === undefined ? [] : [first], flags, needsMe);
  const { mirror, reference } = locate(mirrors, second ?? first);
  const item = show(mirror, reference, flags);
  const render = FORMATS[flags.format ?? (flags.json ? "json" : "text")];
  await print(fitConversation(item, render, flags.maxChars ?? Infinity));
}
