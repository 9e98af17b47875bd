// A forge repeats an item's words elsewhere: on its timeline, in a diff's answer, and inside the references that
// other items have to it. An edit refetches none of those, so the earlier words would stay, and be published.
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { bundleFile } from "../format/bundle.js";
import { readEarlier } from "../format/earlier.js";
import { isRecord, parseJson, readBytes, readIntactJson, unlessDamaged } from "../format/json.js";
import { bundlePath, CHANGED_FILE, type ItemKey } from "../format/layout.js";
import { loose, type Normaliser } from "../model.js";
import type { Store } from "./store.js";
import { textsOf, type Text } from "./texts.js";

const BUNDLES_BETWEEN_PAUSES = 200;
const TEXT_FIELDS = ["title", "body", "description"];

/** A text that an item no longer has, and what stands in its place: the new words, or none. */
interface Withdrawn {
  earlier: Text;
  current: string;
  /** The item's number for a title or a body, and otherwise the comment's id. */
  owner: number;
}

/** An item's withdrawn texts, and the numbers of the items that it mentions or once did. */
export function readWithdrawn(
  dir: string,
  normaliser: Normaliser,
  key: ItemKey,
): { withdrawn: Withdrawn[]; mentioned: number[] } {
  const kept = unlessDamaged(() => readEarlier(dir, key)) ?? [];
  if (kept.length === 0) return { withdrawn: [], mentioned: [] };
  const read = (file: string): unknown => readIntactJson(bundleFile(dir, key, file));
  const texts = textsOf(normaliser.item(key.kind, loose.record(read(key.kind.files[0])), read));
  const byId = new Map(texts.map(({ id, text }) => [id, text]));
  const withdrawn = kept.flatMap((earlier) => {
    const current = byId.get(earlier.id) ?? "";
    const owner = Number(/\d+$/.exec(earlier.id)?.[0] ?? key.number);
    return current === earlier.text ? [] : { earlier, current, owner };
  });
  const mentions = [...kept, ...texts].flatMap(({ text }) => text.match(/(?<=[#!/])[1-9]\d{0,14}\b/g) ?? []);
  return { withdrawn, mentioned: [...new Set(mentions)].map(Number) };
}

/** The same words can be somebody else's too, so the record must also have the owner's number and creation time. */
function isCopy(record: Record<string, unknown>, { earlier, owner }: Withdrawn): boolean {
  const isOfItem = earlier.type === "title" || earlier.type === "body";
  return (
    (isOfItem ? (record.number ?? record.iid) : record.id) === owner &&
    loose.time(record.submitted_at ?? record.created_at) === earlier.created_at
  );
}

/** Changes `value` in place, and says whether it held a copy. `isOther` marks the file of another item itself. */
function replaceIn(value: unknown, withdrawn: readonly Withdrawn[], isOther = false): boolean {
  if (typeof value !== "object" || value === null) return false;
  let found = false;
  if (isRecord(value) && !isOther) {
    for (const name of TEXT_FIELDS) {
      const copy = withdrawn.find(
        (each) =>
          value[name] === each.earlier.text &&
          (name === "title") === (each.earlier.type === "title") &&
          isCopy(value, each),
      );
      if (copy) [value[name], found] = [copy.current, true];
    }
  }
  for (const inner of Object.values(value)) found = replaceIn(inner, withdrawn) || found;
  return found;
}

/** Gives the copies of one item's withdrawn texts the current words. Nothing else may write to `bundles` meanwhile. */
export async function replaceCopies(
  store: Store,
  source: ItemKey,
  withdrawn: readonly Withdrawn[],
  bundles: Iterable<ItemKey>,
): Promise<void> {
  if (withdrawn.length === 0) return;
  const quoted = withdrawn.map(({ earlier }) => Buffer.from(JSON.stringify(earlier.text)));
  async function visit(path: string, isOther: boolean): Promise<void> {
    const value = unlessDamaged(() => {
      const bytes = readBytes(join(store.dir, path));
      return bytes && quoted.some((text) => bytes.includes(text)) ? parseJson(bytes, path) : undefined;
    });
    if (replaceIn(value, withdrawn, isOther)) await store.put(path, value);
  }
  await visit(CHANGED_FILE, false);
  let count = 0;
  for (const key of bundles) {
    // Where issues and reviews are numbered apart, another item can have the same number.
    const isOther = key.kind.name !== source.kind.name && key.number === source.number;
    for (const { file } of key.kind.parts) await visit(`${bundlePath(key)}/${file}`, isOther);
    // This gives the lock's heartbeat its turn.
    if (++count % BUNDLES_BETWEEN_PAUSES === 0) await setImmediate();
  }
}
