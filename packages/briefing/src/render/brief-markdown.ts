import type { Briefing } from "../brief/types.js";
import { outlineOf, type Line } from "./outline.js";

const ENTITIES: Record<string, string | undefined> = { "<": "&lt;", ">": "&gt;", "&": "&amp;" };

/** The text is on one line already, and never starts one, so only inline markup is left to disarm. */
function escape(text: string): string {
  return (
    text
      .replace(/[\\`*_[\]~|$<>&]/g, (character) => ENTITIES[character] ?? `\\${character}`)
      // A zero-width space keeps "@channel" in a title from calling anyone when it is pasted into a chat.
      .replace(/(?<!\w)@(?=\w)/g, "@\u200b")
  );
}

function destination(url: string): string {
  return url.replace(/[()<>\\`"]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}

function itemLine({ name, title, reason, age, url, file }: Line): string {
  const link = url === null ? `**${escape(name)}**` : `[${escape(name)}](${destination(url)})`;
  return `- ${link} “${escape(title)}”: ${escape(reason)} · ${age} · \`${file}\``;
}

export function briefingMarkdown(briefing: Briefing, options: { bare?: boolean } = {}): string {
  const { sources, parts, hidden, bots, bare } = outlineOf(briefing);
  if (options.bare) return bare;
  const blocks = [
    "# Briefing",
    sources.map(({ name, text }) => `- **${escape(name)}**: ${escape(text)}`).join("\n"),
    briefing.headline,
    ...parts.flatMap(({ heading, lines, omitted, note }) => [
      `## ${heading}`,
      [...lines.map(itemLine), ...(omitted > 0 ? [`- ${omitted} more left out`] : [])].join("\n"),
      escape(note ?? ""),
    ]),
    hidden ?? "",
    escape(bots ?? ""),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
