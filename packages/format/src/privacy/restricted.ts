// Marks what only members can see. That is whatever the rule would keep from a visitor, so the two cannot disagree.
import type { Fields, ReadFile } from "../json.js";
import type { Kind, Layout } from "../layout.js";
import type { Manifest } from "../manifest.js";
import type { Item, Normaliser } from "../model.js";
import { readRule } from "./read.js";
import { ruleFor, screenFile, VISITOR, type Rule } from "./rule.js";

/** The part of the rule that hides whole items and comments from a visitor. */
export function readRestrictions(
  dir: string,
  manifest: Pick<Manifest, "identity" | "other_names">,
  layout: Layout,
): Rule {
  const whole = layout.privatePlaces
    ? readRule(dir, manifest, layout, VISITOR)
    : ruleFor(layout, manifest, undefined, VISITOR);
  return { ...whole, places: whole.places.filter(({ privacy, keep }) => privacy === "restricted" && !keep) };
}

/** `item` is what the normaliser made of `raw` and `read`. */
export function withRestrictions(
  rule: Rule,
  normaliser: Normaliser,
  { kind, raw, read }: { kind: Kind; raw: Fields; read: ReadFile },
  item: Item,
): Item & { restricted?: true } {
  if (rule.places.length === 0) return item;
  const asVisitor: ReadFile = (file) => screenFile(rule, file, read(file), read).value;
  let { entries } = item;
  if ([...new Set(entries.map(({ file }) => file))].some((file) => asVisitor(file) !== read(file))) {
    const visible = new Set(normaliser.item(kind, raw, asVisitor).entries.map(({ id }) => id));
    entries = entries.map((entry) =>
      entry.id === undefined || visible.has(entry.id) ? entry : { ...entry, restricted: true },
    );
  }
  const isRestricted = screenFile(rule, kind.files[0], raw).value === undefined;
  return { ...item, entries, ...(isRestricted && { restricted: true }) };
}
