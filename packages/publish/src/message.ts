import { bundlePath, type ItemKey, type Layout } from "@x/mirror/read";

const VERBS = ["added", "updated", "merged", "closed", "reopened", "deleted", "transferred"] as const;
const MAX_LISTED = 100;

export interface ItemChange extends ItemKey {
  verb: (typeof VERBS)[number];
}

/** Such as "3 issues updated, 1 pull request merged". */
export function summarise(changes: readonly ItemChange[], layout: Layout): string {
  const parts = layout.kinds.flatMap((kind) =>
    VERBS.flatMap((verb) => {
      const { length } = changes.filter((change) => change.kind === kind && change.verb === verb);
      return length === 0 ? [] : `${length} ${kind.noun}${length === 1 ? "" : "s"} ${verb}`;
    }),
  );
  return parts.join(", ") || "No items yet";
}

/** It holds no title and no "#7": the remote's forge would take those for mentions, or for orders to close. */
export function commitMessage(changes: readonly ItemChange[], layout: Layout): string {
  const lines = changes
    .toSorted((a, b) => layout.kinds.indexOf(a.kind) - layout.kinds.indexOf(b.kind) || a.number - b.number)
    .slice(0, MAX_LISTED)
    .map((change) => `${bundlePath(change)} ${change.verb}`);
  if (changes.length > MAX_LISTED) lines.push(`and ${changes.length - MAX_LISTED} more`);
  return `${summarise(changes, layout)}\n\n${lines.join("\n")}`;
}
