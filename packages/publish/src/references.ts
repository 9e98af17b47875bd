// What may leave of one item can depend on another that it names, so a commit has to look beyond those that changed.
import { bundlePath, listBundles, parseBundlePath, type Rule } from "@x/format";
import type { ItemChange } from "./message.js";
import type { Mirror } from "./mirror.js";
import type { CommitPlan } from "./plan.js";
import type { Tip } from "./tip.js";

const DEPARTURES: readonly ItemChange["verb"][] = ["removed", "deleted", "transferred"];

function nameOf(kind: string, number: number): string {
  return `${kind} ${number}`;
}

/** Gives the same rule, and a set to which it adds each item that it keeps from being named. */
export function notingUnnamed(rule: Rule): { rule: Rule; unnamed: Set<string> } {
  const unnamed = new Set<string>();
  function isKeptBack(kind: string, number: number): boolean {
    const answer = rule.isKeptBack(kind, number);
    if (answer) unnamed.add(nameOf(kind, number));
    return answer;
  }
  return { rule: { ...rule, isKeptBack }, unnamed };
}

/** The bundles to look at besides the plan's own, once those have been staged. */
export function bundlesThatMayName(
  { dir, layout }: Mirror,
  { rule, bundles }: CommitPlan,
  { items, omissions }: { items: readonly ItemChange[]; omissions: Tip["omissions"] },
): string[] {
  if (!bundles || !rule.places.some(({ namesItems }) => namesItems)) return [];
  const keys = bundles.flatMap((path) => parseBundlePath(layout, path) ?? []);
  const changed = new Set(keys.map(({ kind, number }) => nameOf(kind.name, number)));
  // Nothing records who names a public item. It is rare that one leaves, so then all are read.
  const paths = items.some(({ verb }) => DEPARTURES.includes(verb))
    ? listBundles(dir, layout).map(bundlePath)
    : Object.keys(omissions).filter((path) => omissions[path]?.unnamed?.some((name) => changed.has(name)));
  const staged = new Set(bundles);
  return paths.filter((path) => !staged.has(path));
}
