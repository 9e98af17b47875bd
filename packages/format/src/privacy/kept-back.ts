// Looks up whether an item that another one names may leave the machine.
import { join } from "node:path";
import { bundleReader, readMeta } from "../bundle.js";
import { isRecord, readIntactJson } from "../json.js";
import { bundlePath, type ItemKey, type Kind, type Layout } from "../layout.js";
import { loose } from "../loose.js";
import { screenFile, screenItem, type Rule } from "./rule.js";

/** Reads an item only when it is first asked for, since most runs ask for few. */
export function keptBackIn(dir: string, layout: Layout, whole: Rule): Rule["isKeptBack"] {
  // The places that only cut an item down do not decide this, and two items that name each other would never end.
  const rule = { ...whole, places: whole.places.filter(({ keep }) => !keep) };
  const answers = new Map<string, boolean>();
  const restrictedIds = new Map<Kind, Set<unknown>>();

  /** An open item's row can be newer than its bundle, and be the first to say that it is confidential. */
  function hasRestrictedRow(kind: Kind, id: unknown): boolean {
    if (kind.openList === undefined) return false;
    let ids = restrictedIds.get(kind);
    if (!ids) {
      const rows = loose.records(readIntactJson(join(dir, kind.openList)));
      const restricted = rows.filter((row) => screenFile(rule, kind.files[0], row).value === undefined);
      ids = new Set(restricted.map((row) => row.id));
      restrictedIds.set(kind, ids);
    }
    return ids.has(id);
  }

  function lookUp(key: ItemKey): boolean {
    const [main] = key.kind.files;
    const own = bundleReader(dir, key)(main);
    if (!isRecord(own)) return true;
    const mainOnly = (file: string): unknown => (file === main ? own : undefined);
    const { withheld } = screenItem(rule, key.kind, mainOnly, readMeta(dir, key)?.gone);
    return withheld !== undefined || hasRestrictedRow(key.kind, own.id);
  }

  return (name, number) => {
    const kind = layout.kinds.find((each) => each.name === name);
    if (!kind) return true;
    const path = bundlePath({ kind, number });
    const answer = answers.get(path) ?? lookUp({ kind, number });
    answers.set(path, answer);
    return answer;
  };
}
