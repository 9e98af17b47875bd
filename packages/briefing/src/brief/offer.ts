import { itemKey } from "../item-key.js";
import { offerOf, sightingOf, type Offer, type Sighting } from "../read/sighting.js";
import { groupTodos } from "../source/todos.js";
import type { Classification, MirrorInput } from "./classification.js";
import type { Briefing } from "./types.js";

/** What the part of a briefing that was shown has of one mirror. */
export function offerOfBriefing(
  { input, placedItems, folded }: Classification & { input: MirrorInput },
  shown: Briefing,
): Offer {
  const { mirror, baseline, unread } = input;
  const rows = [shown.up_next, ...Object.values(shown.sections)]
    .flat()
    .filter(({ dir }) => dir === mirror.dir);
  const keys = new Set(rows.map(({ kind, number }) => itemKey({ kind, number: number ?? 0 })));
  const todos = groupTodos(input.todos);
  const sightingAt = (position: number): Sighting => {
    const activity = input.activity(position);
    return sightingOf(activity, input.reasons(position), todos.get(itemKey(activity)) ?? []);
  };
  const listed = placedItems
    .filter((placed) => keys.has(itemKey(placed)))
    .map(({ kind, number, row }) =>
      typeof row === "number" ? sightingAt(row) : { kind, number, seen: null, standing: {} },
    );
  // In a briefing for a span of time, an item that seems left to bots may have earlier news from people.
  const ofBots = shown.bots.items > 0 && baseline === unread ? folded.flatMap(({ row }) => row ?? []) : [];
  return offerOf(mirror, {
    atMs: Date.parse(shown.generated_at),
    sinceMs: Math.min(baseline.sinceMs, unread.sinceMs),
    isBriefing: true,
    items: [...listed, ...ofBots.map(sightingAt)],
  });
}
