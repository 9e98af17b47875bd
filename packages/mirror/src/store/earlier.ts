// Keeps the words that an update would erase. They are on disk before the file that held them is replaced.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { forgetAttachments } from "../attachments/forget.js";
import { unlessMissing } from "../errors.js";
import { digest } from "../fields.js";
import { earlierPath, readEarlier } from "../format/earlier.js";
import { readBytes, unlessDamaged } from "../format/json.js";
import { STATE_DIRECTORY, type ItemKey } from "../format/layout.js";
import { isSpeech, type EarlierText, type Entry, type Item } from "../model.js";
import type { Store } from "./store.js";

export type Text = Omit<EarlierText, "change" | "noticed_at">;

function entryText({ id = "", type, body, author, at, updated_at = null, thread }: Entry): Text {
  return {
    id,
    type: type === "review" ? "review" : thread?.path ? "code_comment" : "comment",
    text: body,
    author: author?.login ?? null,
    created_at: at,
    updated_at,
    ...(thread && { thread: { id: thread.id, path: thread.path, line: thread.line } }),
  };
}

/** Everything that people wrote in an item. */
export function textsOf(item: Item): Text[] {
  const own = {
    author: item.author?.login ?? null,
    created_at: item.created_at,
    updated_at: item.updated_at,
  };
  return [
    { id: "title", type: "title", text: item.title, ...own },
    { id: "body", type: "body", text: item.body, ...own },
    ...item.entries.filter((entry) => isSpeech(entry) && entry.id !== undefined).map(entryText),
  ];
}

/** The texts of `before` that `after` lacks, or has in other words. */
export function lostTexts(before: readonly Text[], after: readonly Text[], noticedAt: string): EarlierText[] {
  const current = new Map(after.map(({ id, text }) => [id, text]));
  return before
    .filter(({ id, text }) => text !== "" && current.get(id) !== text)
    .map((lost) => ({ ...lost, change: current.has(lost.id) ? "edited" : "deleted", noticed_at: noticedAt }));
}

function fingerprint({ id, text }: Text): string {
  return `${id} ${text}`;
}

/** Adds the texts that the item's file lacks. A run that is killed and repeated thus saves each once. */
export async function keepEarlier(store: Store, key: ItemKey, texts: readonly EarlierText[]): Promise<void> {
  if (texts.length === 0) return;
  const path = earlierPath(key);
  const kept = unlessDamaged(() => readEarlier(store.dir, key));
  if (!kept) {
    // These words are nowhere else, so what is left of a damaged file is set aside and not overwritten.
    const bytes = unlessDamaged(() => readBytes(join(store.dir, path)));
    if (bytes) await store.put(`${path}.damaged-${digest(bytes.toString())}`, bytes);
  }
  const all = new Map(kept?.map((text) => [fingerprint(text), text]));
  for (const text of texts) if (!all.has(fingerprint(text))) all.set(fingerprint(text), text);
  await store.put(path, [...all.values()]);
}

/** Drops the texts that seemed deleted and are back, or calls them edited. Call it once the bundle is durable. */
export async function dropReturned(
  store: Store,
  key: ItemKey,
  current: () => readonly Text[],
): Promise<void> {
  const kept = unlessDamaged(() => readEarlier(store.dir, key)) ?? [];
  if (!kept.some(({ change }) => change === "deleted")) return;
  const now = new Map(current().map(({ id, text }) => [id, text]));
  const rest = kept.flatMap((earlier): EarlierText | [] => {
    if (earlier.change !== "deleted" || !now.has(earlier.id)) return earlier;
    return now.get(earlier.id) === earlier.text ? [] : { ...earlier, change: "edited" };
  });
  await (rest.length > 0 ? store.put(earlierPath(key), rest) : store.remove(earlierPath(key)));
}

function filesIn(store: Store, directory: string): string[] {
  const entries = unlessMissing(() => readdirSync(join(store.dir, directory), { withFileTypes: true }));
  return (entries ?? []).filter((entry) => entry.isFile()).map(({ name }) => join(directory, name));
}

/** Erases an item's earlier texts from the mirror, its cached answers and its checkpoints, and gives them. */
export async function forgetEarlier(store: Store, key: ItemKey): Promise<EarlierText[]> {
  const texts = unlessDamaged(() => readEarlier(store.dir, key)) ?? [];
  const cache = `${STATE_DIRECTORY}/cache`;
  const checkpoints = [...filesIn(store, "."), ...filesIn(store, STATE_DIRECTORY)].filter((path) =>
    /-(bootstrap|delta|reconciliation)\.json$/.test(path),
  );
  const ownCache = `${cache}/${key.kind.directory}/${key.number}.json`;
  for (const path of [...filesIn(store, cache), ownCache, ...checkpoints]) {
    const bytes = unlessDamaged(() => readBytes(join(store.dir, path)));
    if (texts.some(({ text }) => bytes?.includes(JSON.stringify(text)))) await store.remove(path);
  }
  await forgetAttachments(
    store,
    texts.map(({ text }) => text),
  );
  // These go last, so that after a kill the next try still knows what to look for.
  const own = earlierPath(key);
  for (const path of filesIn(store, dirname(own))) if (path.startsWith(own)) await store.remove(path);
  return texts;
}
