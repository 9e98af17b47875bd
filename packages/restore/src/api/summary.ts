// What a plan comes to, for whoever has to agree to it.
import type { LeftOut, Target, WriteKind } from "@x/format";
import { slotName } from "../numbers.js";
import type { Source } from "../source.js";
import { slotOf } from "../target.js";
import type { Earlier } from "./earlier.js";
import { leastDurationMs } from "./pacing.js";
import type { Plan } from "./plan.js";

export interface Summary {
  /** The target's address, and the name of its forge. */
  url: string;
  forge: string;
  isPrivate: boolean;
  /** All that the target will have, whichever run makes it. */
  counts: Record<
    | "issues"
    | "reviews"
    | "placeholders"
    | "comments"
    | "labels"
    | "milestones"
    | "releases"
    | "attachments"
    | "lfsFiles",
    number
  >;
  hasCode: boolean;
  hasWiki: boolean;
  /** How many items an earlier run has made. */
  itemsThere: number;
  /** About how many writes are left, and how long the forge's limits alone make them take. */
  writes: number;
  leastMs: number;
  /** What is added to the number of each merge request, so that none has that of an issue. */
  reviewOffset: number;
  /** These three are in whole sentences: what the target does not keep, what the mirror lacks, and what may go wrong. */
  notKept: string[];
  gaps: string[];
  warnings: string[];
  leftOut: LeftOut;
}

function warningsFor({ project }: Target, plan: Plan, { leftOut }: Source): string[] {
  const { wiki } = plan.repositories;
  return [
    "No text mentions, assigns or asks anybody, but those who watch the target may be notified of each one.",
    !project.isPrivate &&
      "The target is public. If anybody opens an issue there before all items are made, the numbers cannot be kept.",
    plan.hasCode &&
      (project.mayAdminister
        ? "CI is turned off before the push, and stays off until you turn it on."
        : "This token may be unable to turn off CI. Do that yourself first, or the pushed branches and tags may start it."),
    plan.hasCode &&
      "A commit's message that names another project's issue on that server may make a back-link there.",
    !project.mayAdminister &&
      "This token may not be an administrator's. If not, the description, topics, default branch and locks are refused.",
    Object.keys(leftOut).length > 0 && "What is left out now cannot be added to this target later.",
    wiki !== undefined &&
      project.turnedOff.includes("wiki") &&
      "The target's wiki is turned off, so the mirror's cannot be pushed.",
  ].filter((each) => typeof each === "string");
}

export function summarise(source: Source, target: Target, plan: Plan, earlier: Earlier): Summary {
  const counts = { issues: 0, reviews: 0, placeholders: 0, comments: 0 };
  const [ofItems, ofTexts] = [new Array<WriteKind>(), new Array<WriteKind>()];
  for (const item of plan.items) {
    counts[item.id.startsWith("gap/") ? "placeholders" : item.place.isReview ? "reviews" : "issues"]++;
    counts.comments += item.texts.length;
    const found = earlier.bySlot.get(slotName(slotOf(target, item.place)));
    for (let left = item.texts.length - (found?.comment_count ?? 0); left > 0; left--) ofTexts.push("text");
    if (found) continue;
    ofItems.push("item");
    if (target.needsUpdate({ isReview: item.place.isReview, isClosed: item.state !== "open" }))
      ofItems.push("other");
    if (item.isLocked) ofItems.push("other");
  }
  const releases = [...plan.attachmentReleases, ...plan.releases].filter(
    ({ tag }) => !earlier.releases.some((each) => each.tag === tag),
  );
  const first =
    earlier.ours.size > 0
      ? 0
      : plan.labels.length + plan.milestones.length + (target.uploads ? plan.attachments.size : 0);
  const others = first + releases.reduce((sum, { files }) => sum + 1 + files.length, 0);
  const writes = [...new Array<WriteKind>(others).fill("other"), ...ofItems, ...ofTexts];
  return {
    url: target.project.webUrl,
    forge: target.rules.forge,
    isPrivate: target.project.isPrivate,
    counts: {
      ...counts,
      labels: plan.labels.length,
      milestones: plan.milestones.length,
      releases: plan.releases.length,
      attachments: plan.attachments.size,
      lfsFiles: plan.repositories.lfs.length,
    },
    hasCode: plan.hasCode,
    hasWiki: plan.repositories.wiki !== undefined,
    itemsThere: earlier.ours.size,
    writes: writes.length,
    leastMs: leastDurationMs(target.rules.limits, writes),
    reviewOffset: plan.reviewOffset,
    notKept: plan.notKept,
    gaps: plan.gaps,
    warnings: warningsFor(target, plan, source),
    leftOut: source.leftOut,
  };
}
