import { existsSync } from "node:fs";
import { join } from "node:path";
import { bundlePath, isRecord, loose, type EarlierText, type ItemKey } from "@x/format";
import { openRepo, type Repository } from "@x/push-daemon";
import { parseIfIntact } from "./bundle.js";
import { historyError } from "./errors.js";
import { HISTORY } from "./tip.js";

/** Shows every line that any commit added or removed, whatever the user's configuration says about diffs. */
const EVERY_LINE =
  "log --all --full-history --root -m --format= --patch --unified=0 --text --no-color --no-ext-diff --no-textconv".split(
    " ",
  );

/** With the time at which it was written, a text can be told from the same words of somebody else. */
type DatedText = Pick<EarlierText, "text" | "created_at">;

function wordsOf(text: string | DatedText): string {
  return typeof text === "string" ? text : text.text;
}

function holdsCopy(value: unknown, wanted: DatedText): boolean {
  if (typeof value !== "object" || value === null) return false;
  const fields: unknown[] = Object.values(value);
  const isCopy =
    isRecord(value) &&
    fields.includes(wanted.text) &&
    loose.time(value.submitted_at ?? value.created_at ?? value.createdAt) === wanted.created_at;
  return isCopy || fields.some((inner) => holdsCopy(inner, wanted));
}

/** Takes the texts that the repository holds out of `sought`. */
async function search(repo: Repository, item: ItemKey, sought: Set<string | DatedText>): Promise<void> {
  const log = await repo.git([...EVERY_LINE, "--", bundlePath(item)]);
  // A JSON string never spans lines, so each text is whole in the diff.
  for (const text of sought) if (log.includes(JSON.stringify(wordsOf(text)))) sought.delete(text);

  // Copies can be anywhere: in a cross-reference, in a list, or among the earlier texts.
  const dated = new Map(
    [...sought].flatMap((text) =>
      typeof text === "string" ? [] : [[text, Buffer.from(JSON.stringify(text.text))] as const],
    ),
  );
  for await (const blob of dated.size > 0 ? repo.blobs() : []) {
    const candidates = [...dated].flatMap(([text, quoted]) => (blob.includes(quoted) ? text : []));
    const value = candidates.length > 0 ? parseIfIntact(blob) : undefined;
    for (const text of candidates.filter((each) => holdsCopy(value, each))) {
      dated.delete(text);
      sought.delete(text);
    }
    if (dated.size === 0) break;
  }
}

/**
 * Those of `texts` that any committed version of an item holds. A text that comes with its `created_at` is also
 * looked for in every other file. It looks in the mirror's history, and in the `.git` of a mirror that was restored
 * by cloning. It writes nothing, and needs no git if there is neither.
 */
export async function textsInHistory<Text extends string | DatedText>(
  dir: string,
  item: ItemKey,
  texts: readonly Text[],
): Promise<Text[]> {
  const sought = new Set<string | DatedText>(texts);
  for (const gitDir of [HISTORY, ".git"].map((name) => join(dir, name)).filter((path) => existsSync(path))) {
    try {
      if (sought.size > 0) await search(await openRepo({ gitDir }), item, sought);
    } catch (error) {
      throw historyError(gitDir, error);
    }
  }
  return texts.filter((text) => !sought.has(text));
}
