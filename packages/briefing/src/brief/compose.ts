import { plural } from "../render/words.js";
import { listingOf } from "../source/listing.js";
import type { Classification, PlacedItem } from "./classification.js";
import { STALE_SHOWN } from "./rules.js";
import { bySection, type Briefing, type BriefItem, type BriefSource, type Section } from "./types.js";

/** The order within `your_turn`. */
const TURNS = [
  "review_requested",
  "pushed_since_review",
  "mentioned",
  "assigned",
  "unresolved_thread",
  "todo",
];
/** Worth telling even when the item is in `your_turn`. */
const MERGE_NEWS = new Set(["checks_failing", "conflicts", "changes_requested", "ready"]);

/**
 * What has waited longest comes first, except where the newest can still be met in good time.
 * In `your_turn`, what is new goes before the backlog, which would otherwise fill the screen for ever.
 */
function inOrderOfUrgency(section: Section, placedItems: PlacedItem[]): PlacedItem[] {
  const sign = section === "unanswered" || section === "changed" ? -1 : 1;
  const timeOf = ({ reasons }: PlacedItem): number =>
    sign * ((sign < 0 ? reasons.at(-1) : reasons[0])?.at ?? 0);
  const rankOf = ({ reasons, fresh }: PlacedItem): number =>
    section === "your_turn" ? TURNS.indexOf(reasons[0].code) + (fresh ? 0 : TURNS.length) : 0;
  const sorted = placedItems
    .filter((placed) => placed.section === section)
    .map((placed) => ({ placed, rank: rankOf(placed), time: timeOf(placed) }))
    .sort((a, b) => a.rank - b.rank || a.time - b.time || a.placed.item.number - b.placed.item.number)
    .map(({ placed }) => placed);
  return section === "stale" ? sorted.slice(0, STALE_SHOWN) : sorted;
}

function itemOf(placed: PlacedItem): BriefItem {
  const { mirror, section, reasons, others, changes } = placed;
  const facts = placed.facts();
  const [first] = reasons;
  // A to-do mostly repeats the request or mention that made it.
  const told = reasons.filter(({ code }) => code !== "todo" || first.code === "todo");
  const merge = section === "your_turn" ? others.filter(({ code }) => MERGE_NEWS.has(code)) : [];
  const caveat =
    facts.details === "current"
      ? ""
      : ` (${facts.details === "stale" ? "latest activity" : "details"} unknown)`;
  const at = section === "changed" ? Math.max(...reasons.map((reason) => reason.at)) : first.at;
  return {
    ...listingOf(mirror, facts),
    ...(facts.number === 0 && { number: null, reference: "" }),
    reason: `${[...new Set([...told, ...merge].map(({ text }) => text))].join("; ")}${caveat}`,
    reasons: [...new Set([...reasons, ...others].map(({ code }) => code))],
    since: at === 0 ? null : new Date(at).toISOString(),
    changes: changes.map(({ code }) => code),
    file: first.file ?? facts.file,
  };
}

function headlineOf(counts: Record<Section, number>, sources: BriefSource[], unreadable: number): string {
  const parts = [
    counts.your_turn > 0 && `${counts.your_turn} for you`,
    counts.blocked > 0 && `${counts.blocked} blocked`,
    counts.ready > 0 && `${counts.ready} ready`,
    counts.unanswered > 0 && `${counts.unanswered} unanswered`,
    counts.changed > 0 && `${counts.changed} changed`,
  ].filter(Boolean);
  const incomplete = unreadable + sources.filter(({ state }) => state !== "complete").length;
  if (incomplete > 0) {
    return `${parts.join(", ") || "Nothing found so far"}; ${plural(incomplete, "mirror")} incomplete.`;
  }
  const isPersonal = sources.every(({ me }) => me.length > 0);
  return `${parts.join(", ") || (isPersonal ? "Nothing needs you" : "Nothing new")}.`;
}

/** Merges the classifications on every mirror into one briefing, with at most `limit` items in a section. */
export function compose(
  classifications: readonly Classification[],
  frame: Pick<Briefing, "generated_at" | "sources" | "unreadable" | "charts">,
  limit: number,
): Briefing {
  const { generated_at, sources, unreadable, charts } = frame;
  const placedItems = classifications.flatMap((classification) => classification.placedItems);
  const folded = classifications.flatMap((classification) => classification.folded);
  const sorted = bySection((section) => inOrderOfUrgency(section, placedItems));
  const sections = bySection((section) => sorted[section].slice(0, limit).map(itemOf));
  const counts = bySection((section) => sorted[section].length);
  return {
    generated_at,
    headline: headlineOf(counts, sources, unreadable.length),
    sources,
    unreadable,
    sections,
    omitted: bySection((section) => counts[section] - sections[section].length),
    bots: { items: folded.length, logins: [...new Set(folded.flat())].sort() },
    charts,
  };
}
