import { diff, diffText, type DiffOptions } from "@x/briefing";
import { printableJson } from "@x/format";
import { print, terminal } from "./output.js";
import type { Format } from "./show.js";
import { openItem, type SourceFlags } from "./sources.js";

export interface DiffFlags extends SourceFlags, DiffOptions {
  format?: Format;
}

export async function diffCommand(
  first: string,
  second: string | undefined,
  flags: DiffFlags,
): Promise<void> {
  const { mirror, reference } = await openItem(first, second, flags);
  const result = diff(mirror, reference, flags);
  if (flags.format === "markdown")
    await print((await import("./markdown.js")).diffMarkdown(result, { patches: true }));
  else
    await print(
      flags.json || flags.format === "json" ? `${printableJson(result)}\n` : diffText(result, terminal()),
    );
}
