// A forge repeats an item's words elsewhere: on its timeline, in a diff's answer, and inside the references that
// other items have to it. An edit refetches none of those, so the earlier words would stay. The rule on what leaves the
// machine cannot stand in for this: it must let an item's own timeline and diff through, and erases nothing on disk.
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import {
  bundleFile,
  bundlePath,
  CHANGED_FILE,
  isRecord,
  loose,
  parseJson,
  readBytes,
  readEarlier,
  readIntactJson,
  unlessDamaged,
  type ItemKey,
  type Normaliser,
  type Text,
} from "@x/format";
import type { Store } from "./store.js";
import { isName, textsOf } from "./texts.js";

const BUNDLES_BETWEEN_PAUSES = 200;
/** With more texts than this, parsing a file is quicker than looking for each of them in its bytes. */
const MOST_SOUGHT = 20;
const TEXT_FIELDS = ["title", "body", "description"];

/** A text that an item no longer has, and what stands in its place: the new words, or none. */
interface Withdrawn {
  earlier: Text;
  current: string;
  /** The item's number for a title or a body, and otherwise the comment's id. */
  owner: number;
}

export function withdrawnOf(earlier: Text, key: ItemKey, current: string): Withdrawn {
  return { earlier, current, owner: Number(/\d+$/.exec(earlier.id)?.[0] ?? key.number) };
}

/** An item's withdrawn texts, and the numbers of the items that it mentions or once did. */
export function readWithdrawn(
  dir: string,
  normaliser: Normaliser,
  key: ItemKey,
): { withdrawn: Withdrawn[]; mentioned: number[] } {
  const kept = unlessDamaged(() => readEarlier(dir, key))?.filter((text) => !isName(text)) ?? [];
  if (kept.length === 0) return { withdrawn: [], mentioned: [] };
  const read = (file: string): unknown => readIntactJson(bundleFile(dir, key, file));
  const texts = textsOf(normaliser.item(key.kind, loose.record(read(key.kind.files[0])), read));
  const byId = new Map(texts.map(({ id, text }) => [id, text]));
  const withdrawn = kept.flatMap((earlier) => {
    const current = byId.get(earlier.id) ?? "";
    return current === earlier.text ? [] : withdrawnOf(earlier, key, current);
  });
  const mentions = [...kept, ...texts].flatMap(({ text }) => text.match(/(?<=[#!/])[1-9]\d{0,14}\b/g) ?? []);
  return { withdrawn, mentioned: [...new Set(mentions)].map(Number) };
}

/** The withdrawn texts by their words. */
type ByText = Map<string, Withdrawn[]>;

/** The same words can be somebody else's too, so the record must also have the owner's number and creation time. */
function isCopy(record: Record<string, unknown>, { earlier, owner }: Withdrawn): boolean {
  const isOfItem = earlier.type === "title" || earlier.type === "body";
  return (
    (isOfItem ? (record.number ?? record.iid) : record.id) === owner &&
    loose.time(record.submitted_at ?? record.created_at) === earlier.created_at
  );
}

/** Changes `value` in place, and says whether it held a copy. `isOther` marks the file of another item itself. */
function replaceIn(value: unknown, withdrawn: ByText, isOther = false): boolean {
  if (typeof value !== "object" || value === null) return false;
  let found = false;
  if (isRecord(value) && !isOther) {
    for (const name of TEXT_FIELDS) {
      const copy = withdrawn
        .get(loose.text(value[name]))
        ?.find((each) => (name === "title") === (each.earlier.type === "title") && isCopy(value, each));
      if (copy) [value[name], found] = [copy.current, true];
      // The copy of a text that is gone also lists the files that were attached to it.
      if (copy?.current === "" && Array.isArray(value.assets)) value.assets = [];
    }
  }
  for (const inner of Object.values(value)) found = replaceIn(inner, withdrawn) || found;
  return found;
}

/** Gives the copies of one item's withdrawn texts the current words. Nothing else may write to `bundles` meanwhile. */
export async function replaceCopies(
  store: Store,
  { layout }: Normaliser,
  source: ItemKey,
  withdrawn: readonly Withdrawn[],
  bundles: Iterable<ItemKey>,
): Promise<void> {
  if (withdrawn.length === 0) return;
  const byText: ByText = new Map();
  for (const each of withdrawn) {
    const same = byText.get(each.earlier.text) ?? [];
    byText.set(each.earlier.text, same);
    same.push(each);
  }
  const quoted =
    byText.size > MOST_SOUGHT ? undefined : Array.from(byText.keys(), (text) => JSON.stringify(text));
  async function visit(path: string, isOther: boolean): Promise<void> {
    const value = unlessDamaged(() => {
      const bytes = readBytes(join(store.dir, path));
      return bytes && (quoted?.some((text) => bytes.includes(text)) ?? true)
        ? parseJson(bytes, path)
        : undefined;
    });
    if (replaceIn(value, byText, isOther)) await store.put(path, value);
  }
  for (const file of [CHANGED_FILE, ...layout.personalFiles]) await visit(file, false);
  let count = 0;
  for (const key of bundles) {
    // Where issues and reviews are numbered apart, another item can have the same number.
    const isOther = key.kind.name !== source.kind.name && key.number === source.number;
    for (const { file } of key.kind.parts) await visit(`${bundlePath(key)}/${file}`, isOther);
    // This gives the lock's heartbeat its turn.
    if (++count % BUNDLES_BETWEEN_PAUSES === 0) await setImmediate();
  }
}
