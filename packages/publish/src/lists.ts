// Puts the index, the lists of open items and the list of changed ones into a commit.
import { join } from "node:path";
import {
  bundlePath,
  CHANGED_FILE,
  INDEX_FILE,
  joinRows,
  loose,
  mayHold,
  parseBundlePath,
  parseJson,
  placesIn,
  readBytes,
  readMeta,
  screenFile,
  serialiseRow,
  splitRows,
  unlessDamaged,
  type Fields,
  type ItemKey,
  type Kind,
  type Rule,
} from "@x/format";
import type { Transaction } from "@x/push-daemon";
import { damaged } from "./errors.js";
import type { Mirror } from "./mirror.js";
import type { CommitPlan } from "./plan.js";
import type { Tip } from "./tip.js";

/** Parsing a list of many megabytes would cost more than the whole commit. Its ends show if it was cut or zeroed. */
function readList(dir: string, name: string): Buffer {
  const bytes = unlessDamaged(() => readBytes(join(dir, name)));
  if (
    bytes &&
    /^\s*\[/.test(bytes.toString("latin1", 0, 8)) &&
    /]\s*$/.test(bytes.subarray(-8).toString("latin1"))
  )
    return bytes;
  throw damaged(name);
}

/** `screen` gives what may stay of a row, or undefined for none of it. */
function screenRows(bytes: Buffer, name: string, screen: (row: Fields) => unknown): Buffer {
  const rows = unlessDamaged(() =>
    splitRows(bytes, name).flatMap((text) => {
      const row = loose.record(parseJson(text, name));
      const kept = screen(row);
      return kept === undefined ? [] : [kept === row ? text : serialiseRow(kept)];
    }),
  );
  if (!rows) throw damaged(name);
  return joinRows(rows);
}

function screenRow(rule: Rule, kinds: readonly Kind[], row: Fields): unknown {
  return kinds.reduce<unknown>((kept, { files: [main] }) => screenFile(rule, main, kept).value, row);
}

/** Gives the open items that it left out. A list can be newer than a bundle, so its rows are judged too. */
export async function stageLists(
  tx: Transaction,
  { dir, layout, forge }: Mirror,
  { rule, topLevel, bundles }: CommitPlan,
  omissions: Tip["omissions"],
  haveItemsLeftOrReturned: boolean,
): Promise<ItemKey[]> {
  const { numberField } = forge.normaliser;
  const unlisted = new Map<string, ItemKey>();
  const absent = Object.entries(omissions).flatMap(
    ([path, { state }]) =>
      ((state === "withheld" || state === "frozen") && parseBundlePath(layout, path)) || [],
  );
  const isWithheld = (key: ItemKey): boolean => omissions[bundlePath(key)]?.state === "withheld";
  const withholdsAny = absent.some(isWithheld);
  const staysAsItIs = (name: string): boolean => !topLevel.includes(name) && !haveItemsLeftOrReturned;

  async function stage(name: string, content: Buffer): Promise<void> {
    // A list that a sync has noted is known to differ. Deleting it first saves reading it once to compare.
    if (bundles && topLevel.includes(name)) await tx.deleteFile(name);
    await tx.writeFile(name, content);
  }

  const kinds = layout.kinds.filter(({ openList }) => openList);
  for (const kind of kinds) {
    const name = kind.openList ?? "";
    const places = placesIn(rule, kind.files[0]);
    // The index has to know which rows are left out, even of a list that has not changed.
    if (staysAsItIs(name) && !places.some(({ keep }) => !keep)) continue;
    let bytes = readList(dir, name);
    if (withholdsAny || mayHold(bytes, places)) {
      bytes = screenRows(bytes, name, (row) => {
        const key = { kind, number: Number(row[numberField]) };
        const kept = isWithheld(key) ? undefined : screenRow(rule, [kind], row);
        if (kept === undefined) unlisted.set(`${kind.name} ${key.number}`, key);
        return kept;
      });
    }
    if (!staysAsItIs(name)) await stage(name, bytes);
  }

  if (!staysAsItIs(INDEX_FILE) || unlisted.size > 0) {
    // The Rust tool leaves closed items in the index.
    const hidden = new Set([
      ...unlisted.keys(),
      ...absent.filter(isWithheld).map(({ kind, number }) => `${kind.name} ${number}`),
    ]);
    const keep = (row: Fields): unknown =>
      hidden.has(`${loose.text(row.kind)} ${String(row.number)}`) ? undefined : row;
    const bytes = readList(dir, INDEX_FILE);
    await stage(INDEX_FILE, hidden.size > 0 ? screenRows(bytes, INDEX_FILE, keep) : bytes);
  }

  if (!staysAsItIs(CHANGED_FILE)) {
    // These rows do not say their kind, and two kinds can have the same numbers.
    const isAbsent = (row: Fields): boolean =>
      absent.some((key) => key.number === row[numberField] && (readMeta(dir, key)?.id ?? row.id) === row.id);
    const keep = (row: Fields): unknown => (isAbsent(row) ? undefined : screenRow(rule, kinds, row));
    const bytes = readList(dir, CHANGED_FILE);
    const places = placesIn(rule, ...kinds.map(({ files: [main] }) => main));
    const mayDiffer = absent.length > 0 || mayHold(bytes, places);
    await stage(CHANGED_FILE, mayDiffer ? screenRows(bytes, CHANGED_FILE, keep) : bytes);
  }
  return [...unlisted.values()];
}
