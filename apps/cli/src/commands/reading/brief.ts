import {
  brief,
  briefingHtml,
  briefingMarkdown,
  briefingText,
  fitChars,
  fitScreen,
  limitSections,
  parseSince,
  type Briefing,
  type Render,
  type Rendered,
} from "@x/briefing";
import { printableJson } from "@x/mirror/read";
import { cacheReports, isTerminal, print, terminal } from "./output.js";
import { openSources, type SourceFlags } from "./sources.js";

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

function layOut(briefing: Briefing, flags: BriefFlags): Rendered {
  const { format = flags.json ? "json" : "text", maxChars, limit = flags.all ? Infinity : undefined } = flags;
  const { render, limit: usual } = FORMATS[format];
  if (maxChars !== undefined)
    return fitChars(
      limitSections(briefing, () => limit ?? Infinity),
      render,
      maxChars,
    );
  if (limit === undefined && format === "text" && isTerminal()) {
    return fitScreen(briefing, render, Math.max(24, process.stdout.rows));
  }
  const shown = limitSections(briefing, () => limit ?? usual);
  return { shown, text: render(shown, false) };
}

export async function briefCommand(dirs: string[], flags: BriefFlags): Promise<void> {
  const sinceMs = flags.since === undefined ? undefined : parseSince(flags.since);
  // --me takes every word up to the next option, but no login looks like a path.
  const paths = flags.me?.filter((word) => /^[./]/.test(word)) ?? [];
  const me = flags.me?.filter((word) => !paths.includes(word));
  const { mirrors, unreadable } = await openSources([...dirs, ...paths], { ...flags, me });
  const { briefing, acknowledge } = brief(mirrors, { sinceMs, unreadable, ...cacheReports() });
  const { shown, text } = layOut(briefing, flags);
  if ((await print(text)) && flags.ack) acknowledge(shown);
}
