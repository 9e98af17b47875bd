import { plural } from "../render/words.js";
import { listingOf } from "../source/listing.js";
import { STALE_SHOWN, type Placement, type Ruling } from "./rules.js";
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
function inOrderOfUrgency(section: Section, placements: Placement[]): Placement[] {
  const sign = section === "unanswered" || section === "changed" ? -1 : 1;
  const timeOf = ({ causes }: Placement): number => sign * ((sign < 0 ? causes.at(-1) : causes[0])?.at ?? 0);
  const rankOf = ({ causes, fresh }: Placement): number =>
    section === "your_turn" ? TURNS.indexOf(causes[0].code) + (fresh ? 0 : TURNS.length) : 0;
  const sorted = placements
    .filter((placement) => placement.section === section)
    .map((placement) => ({ placement, rank: rankOf(placement), time: timeOf(placement) }))
    .sort((a, b) => a.rank - b.rank || a.time - b.time || a.placement.item.number - b.placement.item.number)
    .map(({ placement }) => placement);
  return section === "stale" ? sorted.slice(0, STALE_SHOWN) : sorted;
}

function itemOf(placement: Placement): BriefItem {
  const { mirror, section, causes, others, changes } = placement;
  const facts = placement.facts();
  const [first] = causes;
  // A to-do mostly repeats the request or mention that made it.
  const told = causes.filter(({ code }) => code !== "todo" || first.code === "todo");
  const merge = section === "your_turn" ? others.filter(({ code }) => MERGE_NEWS.has(code)) : [];
  const caveat =
    facts.details === "current"
      ? ""
      : ` (${facts.details === "stale" ? "latest activity" : "details"} unknown)`;
  const at = section === "changed" ? Math.max(...causes.map((cause) => cause.at)) : first.at;
  return {
    ...listingOf(mirror, facts),
    ...(facts.number === 0 && { number: null, reference: "" }),
    reason: `${[...new Set([...told, ...merge].map(({ text }) => text))].join("; ")}${caveat}`,
    reasons: [...new Set([...causes, ...others].map(({ code }) => code))],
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

/** Merges the rulings on every mirror into one briefing, with at most `limit` items in a section. */
export function compose(
  rulings: readonly Ruling[],
  frame: Pick<Briefing, "generated_at" | "sources" | "unreadable" | "charts">,
  limit: number,
): Briefing {
  const { generated_at, sources, unreadable, charts } = frame;
  const placements = rulings.flatMap((ruling) => ruling.placements);
  const folded = rulings.flatMap((ruling) => ruling.folded);
  const sorted = bySection((section) => inOrderOfUrgency(section, placements));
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
