// All that a mirror becomes on one target. Making a plan writes nothing, and the same mirror always gives the same one.
import { join } from "node:path";
import { RepositoryCopy } from "@x/code";
import { listOwn } from "@x/code/push";
import {
  bundlePath,
  CODE_DIRECTORY,
  WIKI_DIRECTORY,
  type ItemKey,
  type Label,
  type Milestone,
  type Place,
  type Target,
} from "@x/format";
import { aboutOf } from "../about.js";
import { Attachments, type LinkedFile } from "../attachments.js";
import type { Expected } from "../check/expected.js";
import { gap, gapsOfMirror, ItemReader } from "../gaps.js";
import { lfsFilesOf } from "../lfs.js";
import { NotKept } from "../not-kept.js";
import { Numbers, slotName, type Slot } from "../numbers.js";
import { labelsFor, milestonesFor } from "../planning.js";
import { attachmentsTag, releasesIn } from "../releases.js";
import type { Source, SourceItem } from "../source.js";
import { labelKey } from "../target.js";
import { PlannedCode, type PlannedReview } from "./code.js";
import { lineFinder } from "./diff-lines.js";
import type { Earlier } from "./earlier.js";
import { placeholder, placeholderId, plannedItem, type PlannedItem } from "./items.js";
import { plannedRelease, releaseFor, type PlannedRelease } from "./releases.js";
import { Wording } from "./wording.js";

export interface PlanOptions {
  scratchDir: string;
  /** With false, the mirror is taken to have no code. */
  code: boolean;
  /** Seek an item that was deleted from the target under its own number, though a restore would give it a new one. */
  isCheck?: boolean;
  signal: AbortSignal | undefined;
}

export interface Plan extends Expected {
  /** In the order of their numbers, placeholders included. Each is made anew when it is asked for, to spare memory. */
  items: Iterable<PlannedItem>;
  /** Theirs. */
  places: Place[];
  labels: Label[];
  milestones: Milestone[];
  /** Oldest first, so that the forge calls the right one the latest. */
  releases: PlannedRelease[];
  /** Empty on a target that takes uploads. */
  attachmentReleases: PlannedRelease[];
  attachments: ReadonlyMap<string, LinkedFile>;
  /** The repository that `repositories.code` names, even if it has nothing to push. */
  scratchRepository: string;
  /** Whether real code is pushed, and not just stand-ins. */
  hasCode: boolean;
  /** The branches for a review that only holds a number. Given if the target counts its reviews apart. */
  closedProposal: PlannedItem["proposal"];
  reviewOffset: number;
  /** What the mirror lacks, in whole sentences. */
  gaps: string[];
}

function numbersFor(source: Source, { rules }: Target, earlier: Earlier, isCheck = false): Numbers {
  const isShared = source.normaliser.reviewSigil === "#";
  function isApart(key: ItemKey): boolean {
    const item = key.kind.isReview && isShared ? source.item(key) : undefined;
    return key.kind.isReview && (!isShared || (typeof item === "object" && item.state === "open"));
  }
  const apart = rules.reviewSigil === "!" ? new Set(source.keys.filter(isApart)) : undefined;
  return new Numbers(source.keys, {
    isShared,
    isApart: apart && ((key) => apart.has(key)),
    earlier: isCheck ? { ...earlier.numbers, highest: { "#": 0, "!": 0 } } : earlier.numbers,
  });
}

function countNotKept(
  notKept: NotKept,
  item: SourceItem,
  planned: PlannedItem,
  review: PlannedReview | undefined,
): void {
  notKept.add("Authors and dates, which the first line of each text names", 1 + planned.texts.length);
  notKept.add("Closed reviews, which become closed issues", Boolean(review && !review.proposal));
  notKept.add(
    "Reviews that show a stand-in for their commits",
    Boolean(review?.proposal && !review.showsCode),
  );
  notKept.add("Reviews that become drafts, so that no code owner is asked", review?.sparesOwners ?? false);
  notKept.add("Merged states, which a label and a remark tell of", item.state === "merged");
  notKept.add(
    "Verdicts, which become comments",
    item.entries.filter(({ verdict }) => verdict && verdict !== "commented").length,
  );
  notKept.add("Locks, which a remark tells of", item.locked === true && !planned.isLocked);
  notKept.addItem(item, [], planned.displaced);
}

/** Each number of each sequence up to its last item, but for those that the target has used up. */
function slotsUpTo(taken: ReadonlyMap<string, { slot: Slot }>, earlier: Earlier): Slot[] {
  return (["#", "!"] as const).flatMap((sigil) => {
    const last = [...taken.values()].reduce(
      (most, { slot }) => (slot.sigil === sigil ? Math.max(most, slot.number) : most),
      0,
    );
    const all = Array.from({ length: last }, (_, at) => ({ sigil, number: at + 1 }));
    return all.filter(
      (slot) =>
        taken.has(slotName(slot)) ||
        slot.number > earlier.numbers.highest[sigil] ||
        earlier.ours.has(placeholderId(slot)),
    );
  });
}

async function wikiCopy(source: Source, { scratchDir, signal }: PlanOptions): Promise<string | undefined> {
  const wiki = source.repository(WIKI_DIRECTORY);
  if (!wiki || !(await listOwn(wiki)).head) return undefined;
  const copy = await RepositoryCopy.begin(wiki, join(scratchDir, WIKI_DIRECTORY));
  await copy.finish({ borrows: true, signal });
  return copy.dir;
}

export async function makePlan(
  source: Source,
  target: Target,
  earlier: Earlier,
  options: PlanOptions,
): Promise<Plan> {
  const { scratchDir, signal } = options;
  const { rules } = target;
  // Reviews that were made without their code cannot be given it afterwards.
  const withCode = earlier.choices?.hasCode ?? options.code;
  const mirrored = withCode ? source.repository(CODE_DIRECTORY) : undefined;
  const scratchRepository = join(scratchDir, CODE_DIRECTORY);
  const code = await PlannedCode.begin(mirrored, scratchRepository, rules);
  const { codeDir } = code;
  const [numbers, attachments] = [
    numbersFor(source, target, earlier, options.isCheck),
    new Attachments(source),
  ];
  const [listed, wiki] = [releasesIn(source), await wikiCopy(source, options)];
  const wording = new Wording({
    source,
    target,
    numbers,
    markers: earlier.markers,
    attachments,
    hasCode: Boolean(codeDir),
    pages: {
      hasCode: Boolean(codeDir),
      hasWiki: wiki !== undefined,
      releases: listed.releases,
      newTag: ({ tag, draft }) => code.releaseTag(tag, draft && rules.hasDraftReleases),
    },
  });

  const taken = new Map<
    string,
    { slot: Slot; key: ItemKey; isReview: boolean; compose: (item: SourceItem) => PlannedItem }
  >();
  const [reader, notKept] = [new ItemReader(source), new NotKept()];
  const [usedLabels, usedMilestones] = [new Set<string>(), new Set<string>()];
  for await (const item of reader.all(signal)) {
    const { key } = item;
    const slot = numbers.of(key);
    const isReal = rules.reviewSigil === "!" ? slot.sigil === "!" : item.state === "open";
    const review = key.kind.isReview ? code.addReview(item, isReal) : undefined;
    const findLine =
      codeDir && review?.code && review.showsCode
        ? lineFinder(codeDir, review.code, rules.commentsOnAnyLine)
        : undefined;
    const compose = (each: SourceItem): PlannedItem =>
      plannedItem(each, { target, wording, slot, review, findLine });
    attachments.learnNames(item);
    const planned = compose(item);
    taken.set(slotName(slot), { slot, key, isReview: planned.place.isReview, compose });
    for (const name of planned.labels) usedLabels.add(name);
    if (planned.milestone) usedMilestones.add(planned.milestone);
    countNotKept(notKept, item, planned, review);
  }

  const slots = slotsUpTo(taken, earlier);
  const closedProposal = slots.some(({ sigil }) => sigil === "!") ? code.closedProposal() : undefined;
  function itemAt(slot: Slot): PlannedItem {
    const entry = taken.get(slotName(slot));
    const item = entry && source.item(entry.key);
    if (entry && typeof item === "object") return entry.compose(item);
    const now = numbers.referredTo(slot.sigil === "!", slot.number);
    const hasMoved =
      now && slotName(now) !== slotName(slot) && numbers.reviewOffset === 0 && taken.has(slotName(now));
    return placeholder(
      wording,
      slot,
      slot.sigil === "!" ? closedProposal : undefined,
      hasMoved ? now : undefined,
    );
  }
  const firstGap = slots.find((slot) => !taken.has(slotName(slot)));
  for (const name of firstGap ? itemAt(firstGap).labels : []) usedLabels.add(name);
  const labels = labelsFor(source, usedLabels).map((label) => ({
    ...label,
    name: target.labelName(label.name),
  }));
  const milestones = milestonesFor(source, usedMilestones).map((each) => ({
    ...each,
    description: wording.plain(each.description),
  }));

  const context = { rules, wording, code, scratchDir };
  const byAge = listed.releases
    .toReversed()
    .toSorted((a, b) => Date.parse(a.at ?? "") - Date.parse(b.at ?? "") || 0);
  const releases = byAge.map((release) => plannedRelease(release, context));
  const files = target.uploads ? [] : [...attachments.linked.values()];
  const size = Math.min(rules.maxReleaseFiles, files.length);
  const attachmentReleases = Array.from({ length: size && Math.ceil(files.length / size) }, (_, at) =>
    releaseFor(files.slice(at * size, (at + 1) * size), attachmentsTag(source, at), context),
  );
  notKept.add(
    "Releases that name a stand-in, since the mirror lacks their tags",
    releases.filter(({ tag }, at) => tag !== byAge[at]?.tag).length,
  );

  const codeCopy = await code.finish(signal);
  const lfs = codeCopy && codeDir ? await lfsFilesOf(source, codeCopy, signal) : { files: [], gaps: [] };
  const noCode =
    options.code && !codeDir
      ? [
          `${withCode ? "The mirror has no code that can be restored" : "This restore was begun without code"}. Push yours once the restore is done.`,
        ]
      : [];
  const moved = [...taken.values()].filter(
    ({ slot, key }) =>
      slot.sigil === "#" && slot.number !== key.number + (key.kind.isReview ? numbers.reviewOffset : 0),
  );
  return {
    items: {
      *[Symbol.iterator]() {
        for (const slot of slots) yield itemAt(slot);
      },
    },
    total: slots.length,
    places: slots.map((slot) => ({
      isReview: taken.get(slotName(slot))?.isReview ?? slot.sigil === "!",
      number: slot.number,
    })),
    labels: [
      ...new Map(labels.toReversed().map((label) => [labelKey(target, label.name), label])).values(),
    ].reverse(),
    milestones,
    releases,
    attachmentReleases,
    attachments: attachments.linked,
    repositories: { code: codeCopy, wiki, lfs: lfs.files },
    scratchRepository,
    hasCode: codeDir !== undefined,
    closedProposal,
    about: aboutOf(source),
    keepsOwnLabels: true,
    reviewOffset: [...taken.values()].some(({ key }) => key.kind.isReview) ? numbers.reviewOffset : 0,
    notKept: [
      ...notKept.sentences,
      ...gap(
        "Items that come after the last number, since their own is taken",
        moved.map(({ key }) => bundlePath(key)),
      ),
    ],
    gaps: [gapsOfMirror(source), noCode, reader.gaps, lfs.gaps, attachments.gaps, listed.gaps].flat(),
  };
}
