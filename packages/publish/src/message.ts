import { bundlePath, type ItemKey, type Layout } from "@x/format";

const VERBS = [
  "added",
  "updated",
  "merged",
  "closed",
  "reopened",
  "deleted",
  "transferred",
  "lost",
  "removed",
] as const;
const MAX_LISTED = 100;

export interface ItemChange extends ItemKey {
  verb: (typeof VERBS)[number];
}

/** What a commit brings. */
export interface Changes {
  items: ItemChange[];
  /** The weekly files and the attachments' directory, if they differ from an earlier commit's. */
  extras: string[];
}

/** Such as "3 issues updated, 1 pull request merged". */
export function summarise({ items, extras }: Changes, layout: Layout): string {
  const parts = layout.kinds.flatMap((kind) =>
    VERBS.flatMap((verb) => {
      const { length } = items.filter((change) => change.kind === kind && change.verb === verb);
      return length === 0 ? [] : `${length} ${kind.noun}${length === 1 ? "" : "s"} ${verb}`;
    }),
  );
  return parts.join(", ") || (extras.length > 0 ? `${extras.join(", ")} updated` : "No items yet");
}

/** It holds no title and no "#7": the remote's forge would take those for mentions, or for orders to close. */
export function commitMessage(changes: Changes, layout: Layout): string {
  const { items, extras } = changes;
  const lines = items
    .toSorted((a, b) => layout.kinds.indexOf(a.kind) - layout.kinds.indexOf(b.kind) || a.number - b.number)
    .slice(0, MAX_LISTED)
    .map((change) => `${bundlePath(change)} ${change.verb}`);
  if (items.length > MAX_LISTED) lines.push(`and ${items.length - MAX_LISTED} more`);
  lines.push(...extras.map((name) => `${name} updated`));
  return `${summarise(changes, layout)}\n\n${lines.join("\n")}`;
}
