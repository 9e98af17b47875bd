import {
  brief,
  briefingHtml,
  briefingMarkdown,
  briefingText,
  fitChars,
  fitScreen,
  parseSince,
  type Render,
} from "@x/briefing";
import { printableJson } from "@x/format";
import { cacheReports, isTerminal, print, terminal, warn } from "./output.js";
import { isMirror, openSources, type SourceFlags } from "./sources.js";

const FORMATS = {
  text: { limit: 10, render: (briefing, bare) => briefingText(briefing, { ...terminal(), bare }) },
  markdown: { limit: 10, render: (briefing, bare) => briefingMarkdown(briefing, { bare }) },
  html: { limit: 50, render: (briefing) => briefingHtml(briefing) },
  json: { limit: Infinity, render: (briefing) => `${printableJson(briefing)}\n` },
} satisfies Record<string, { limit: number; render: Render }>;

export interface BriefFlags extends SourceFlags {
  since?: string;
  ack?: boolean;
  format?: keyof typeof FORMATS;
  maxChars?: number;
  limit?: number;
  all?: boolean;
}

/** No item takes fewer characters than this. */
const ITEM_CHARS = 20;

/** --me takes every word up to the next option, so directories may follow its logins. */
function splitMe(words: string[] | undefined): { me?: string[]; dirs: string[] } {
  const end = words?.findIndex((word, at) => at > 0 && (/^[./]/.test(word) || isMirror(word))) ?? -1;
  return end < 0 ? { me: words, dirs: [] } : { me: words?.slice(0, end), dirs: words?.slice(end) ?? [] };
}

export async function briefCommand(dirs: string[], flags: BriefFlags): Promise<void> {
  const { format = flags.json ? "json" : "text", maxChars, limit = flags.all ? Infinity : undefined } = flags;
  const { render, limit: usual } = FORMATS[format];
  const sinceMs = flags.since === undefined ? undefined : parseSince(flags.since);
  const { me, dirs: trailing } = splitMe(flags.me);
  const { mirrors, unreadable } = await openSources([...dirs, ...trailing], { ...flags, me });
  const isScreen = limit === undefined && format === "text" && isTerminal();
  const rows = isScreen ? Math.max(24, process.stdout.rows) : undefined;
  const most = limit ?? (maxChars === undefined ? (rows ?? usual) : Math.ceil(maxChars / ITEM_CHARS));
  const { briefing, acknowledge } = brief(mirrors, { sinceMs, unreadable, limit: most, ...cacheReports() });
  const { shown, text } =
    maxChars !== undefined
      ? fitChars(briefing, render, maxChars)
      : rows !== undefined
        ? fitScreen(briefing, render, rows)
        : { shown: briefing, text: render(briefing, false) };
  for (const warning of briefing.warnings) warn(warning);
  if ((await print(text)) && flags.ack) acknowledge(shown);
}
