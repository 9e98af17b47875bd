import { forget, keyToForget, locate, plural, type Forgotten, type Mirror } from "@x/briefing";
import { messageOf, printable, printableJson } from "@x/format";
import { textsInHistory } from "@x/publish";
import { EXIT } from "../../exit.js";
import { cacheReports, print, warn } from "./output.js";
import { openSources, type SourceFlags } from "./sources.js";

export type ForgetFlags = SourceFlags;

interface Report {
  source: string;
  reference: string;
  /** Whether all of the item was erased, since the forge had deleted it. */
  item_erased: boolean;
  erased: number;
  /** How many of them the git history still holds. Null if that is unknown. */
  in_history: number | null;
}

async function countInHistory(
  { dir }: Mirror,
  { key, texts, lastTexts = [], damaged }: Forgotten,
): Promise<number | null> {
  try {
    const held = await textsInHistory(dir, key, [...texts, ...lastTexts]);
    return damaged && held.length === 0 ? null : held.length;
  } catch (error) {
    warn(messageOf(error));
    process.exitCode = EXIT.failed;
    return null;
  }
}

function describe({ source, reference, item_erased: isErased, erased, in_history: held }: Report): string {
  const name = printable(`${source}${reference}`);
  if (!isErased && erased === 0 && held === 0) return `${name} has no earlier texts.\n`;
  const ofTexts = erased === 0 ? "a damaged file of earlier texts" : plural(erased, "earlier text");
  const what = isErased ? `the deleted item, with its ${plural(erased, "text")},` : ofTexts;
  const history =
    held === null
      ? "Whether a git history still holds any is unknown."
      : held === 0
        ? "They are in no commit."
        : `The git history still holds ${held}, as does any remote that it was pushed to.`;
  return `${name}: erased ${what} from the mirror and its caches. ${history}\n`;
}

export async function forgetCommand(references: string[], flags: ForgetFlags): Promise<void> {
  const { mirrors } = await openSources([], flags);
  const wanted = references.map((text) => locate(mirrors, text));
  // A mistyped reference stops the command before anything is erased.
  for (const { mirror, reference } of wanted) keyToForget(mirror, reference);
  const reports: Report[] = [];
  for (const mirror of new Set(wanted.map((each) => each.mirror))) {
    const own = wanted.filter((each) => each.mirror === mirror).map(({ reference }) => reference);
    for (const forgotten of await forget(mirror, own, cacheReports())) {
      const report = {
        source: mirror.manifest.identity,
        reference: forgotten.reference,
        item_erased: forgotten.lastTexts !== undefined,
        erased: forgotten.texts.length + (forgotten.lastTexts?.length ?? 0),
        in_history: await countInHistory(mirror, forgotten),
      };
      reports.push(report);
      if (!flags.json) await print(describe(report));
    }
  }
  if (flags.json) await print(`${printableJson(reports)}\n`);
  else if (reports.some(({ in_history: held }) => held)) {
    await print('To take them out of it, see "Removing a text from the history" in docs/publishing.md.\n');
  }
}
