// What `show` says, before it is laid out as text or as Markdown. The strings still hold strangers' text.
import { printable, type ChangedFile, type EarlierText, type Thread } from "@x/format";
import { nameOf } from "../entries.js";
import { threadsElsewhere, type Diff, type DiffFile } from "../show/diff.js";
import { gistOfStep, overviewOf, RESOLUTION_UNKNOWN } from "../show/overview.js";
import { patchLines, threadsOffLines } from "../show/patch.js";
import type { Conversation } from "../show/show.js";
import { countShown, groupSteps, type Step, type StepGroup } from "../show/steps.js";
import { piecesOf, suggestionLines, type Suggestion } from "../show/suggestions.js";
import { threadLines, threadNotes, threadPlace } from "../show/thread-lines.js";
import {
  aboutItem,
  describeReactions,
  describeStep,
  headBranchOf,
  type AboutRow,
  type AboutSection,
} from "./about.js";
import { commentMarks, itemMarks, marked, type MarkOptions } from "./marks.js";
import {
  describeModes,
  describeNoPatch,
  describeSince,
  describeSuggestion,
  lacksPatches,
  patchText,
} from "./diff-words.js";
import { plural, when } from "../words.js";

export interface Block {
  /** A "quote" is somebody's text and "code" a piece of a diff. The others are one line each. */
  type: "title" | "fact" | "warning" | "heading" | "speaker" | "event" | "quote" | "code";
  text: string;
  url?: string | null;
  /** A file on disk, which follows the text and is never broken. */
  path?: string;
  /** Whether it belongs to the thread above it. */
  nested?: boolean;
  /** What to call a quote where it can be folded. These words are ours. */
  foldedAs?: string;
  /** Those of a quote. `quoteBlocks` puts them in their places. */
  suggestions?: Suggestion[] | undefined;
}

/** Cuts a quote at its suggestions, and gives each as the lines that go and come. */
export function quoteBlocks({ text, suggestions }: Block): Block[] {
  return piecesOf(text, suggestions).flatMap((piece): Block[] => {
    if (typeof piece === "string") return [{ type: "quote", text: piece }];
    return [
      ...lines("fact", [`${describeSuggestion(piece)}:`]),
      ...lines("code", [patchText(suggestionLines(piece))]),
    ];
  });
}

const who = (login: string | null): string => login ?? nameOf(null);

function aboutLine(section: AboutSection | undefined): string {
  const row = ({ name, state, note }: AboutRow): string =>
    [name, state, note && `(${note})`].filter(Boolean).join(" ");
  const words =
    section && [...section.rows.map(row), section.folded?.summary, section.remark].filter(Boolean);
  return section && words?.length ? `${section.heading}: ${words.join(", ")}` : "";
}

function lines(type: Block["type"], texts: string[]): Block[] {
  return texts.filter(Boolean).map((text) => ({ type, text }));
}

function titleBlock(item: Omit<Conversation, "diff">, options: MarkOptions): Block {
  const { source, reference, title, url } = item;
  return { type: "title", text: `${source}${reference} ${marked(itemMarks(item, options), title)}`, url };
}

/** A shorter conversation can be read from the top. */
const LONG_CONVERSATION = 20;
const THREADS_LISTED = 5;
const GIST_CHARS = 80;

/** The latest first. */
function openThreadLines(open: readonly StepGroup[]): string[] {
  const listed = open
    .slice(-THREADS_LISTED)
    .reverse()
    .map(([first]) => {
      const place = first.thread ? threadPlace(first.thread) : "";
      return marked(
        commentMarks(first),
        `Open: ${place}, ${who(first.author)}: ${printable(gistOfStep(first), GIST_CHARS)}`,
      );
    });
  const more = open.length - listed.length;
  return more > 0 ? [...listed, `Open: ${plural(more, "earlier thread")} too`] : listed;
}

function headBlocks(item: Conversation, options: MarkOptions): Block[] {
  const { state, draft, kind, review } = item;
  const { edited, deleted, names = 0 } = item.earlier_texts;
  const about = aboutItem(item);
  const { threads, open, threadCounts, newCounts } = overviewOf(item.conversation);
  // Of a part of the conversation, the counts would mislead.
  const isWhole = item.omitted === 0;
  const isUnknown = isWhole && threads.unknown.length + threads.outdated.length > 0;
  const what = draft ? " draft" : kind === "discussion" ? " discussion" : "";
  const facts = [
    `${state}${what} · opened by ${who(item.author)} ${when(item.created_at)}`,
    ...[about.labels, about.assignees, about.milestone, about.locked, ...about.particulars].map(aboutLine),
    review?.head_branch && review.base_branch
      ? `Branch: ${headBranchOf(review) ?? ""} into ${review.base_branch}`
      : "",
    review && state === "merged"
      ? `Merged ${review.merged_by ? `by ${review.merged_by} ` : ""}${when(review.merged_at)}`
      : "",
    ...[about.checks, about.reviews, about.awaited, about.mergeable].map(aboutLine),
    isWhole && threadCounts ? `Threads: ${threadCounts}` : "",
    isUnknown ? RESOLUTION_UNKNOWN : "",
    // An assistant gets an outline instead, and a stranger's words only behind a mark of quotation.
    ...(isWhole && !options.untrusted && countShown(item.conversation) > LONG_CONVERSATION
      ? openThreadLines(open)
      : []),
    isWhole && newCounts ? `New: ${newCounts}` : "",
    edited + deleted > 0 ? `Earlier texts: ${edited} edited, ${deleted} deleted` : "",
    aboutLine({
      ...about.deletedAccounts,
      remark: names > 0 && !item.deleted_accounts ? `${plural(names, "name")} kept` : undefined,
    }),
  ];
  return [titleBlock(item, options), ...lines("fact", facts), ...lines("warning", item.gaps)];
}

function earlierBlocks(texts: readonly EarlierText[] = []): Block[] {
  return texts.flatMap(({ type, text, noticed_at, attached }): Block[] => {
    const what = type === "title" ? "title" : type === "body" ? "description" : "text";
    return [
      { type: "warning", text: `[edited] The earlier ${what}, found changed ${when(noticed_at)}:` },
      { type: "quote", text, foldedAs: `The earlier ${what}` },
      ...attachedBlocks({ attached }),
    ];
  });
}

function attachedBlocks({
  attached = [],
  saved_files: saved = [],
}: Pick<Step, "attached" | "saved_files">): Block[] {
  return [
    ...attached.map(({ name, url }): Block => ({ type: "fact", text: `Attached: ${name}`, url })),
    ...saved.map(({ name, path }): Block => ({ type: "fact", text: `Saved copy of ${name}:`, path })),
  ];
}

function stepBlocks(step: Step, options: MarkOptions): Block[] {
  const { type, author, at, body, url } = step;
  const marks = [...(step.new ? ["new"] : []), ...commentMarks(step, options)];
  if (step.withheld) return [{ type: "event", text: marked(marks, `a comment of ${when(at)} is left out`) }];
  const sha = step.sha?.slice(0, 7) ?? "";
  if (type === "commit")
    return [
      { type: "event", text: marked(marks, `commit ${sha} ${body.split("\n", 1).join()} ${when(at)}`) },
    ];
  const did = `${who(author)} ${describeStep(step)}`;
  if (type === "event") {
    return [
      {
        type: "event",
        text: marked(marks, `${did}${sha && !body.includes(sha) ? ` (${sha})` : ""} ${when(at)}`),
      },
    ];
  }
  const foldedAs = step.deleted ? "Its last words" : step.hidden && "The hidden comment";
  return [
    { type: "speaker", text: marked(marks, `${did} ${when(at)}${step.deleted ? " [deleted]" : ""}`), url },
    { type: "quote", text: body, foldedAs, suggestions: step.suggestions },
    ...attachedBlocks(step),
    ...lines("fact", [step.reactions ? `Reactions: ${describeReactions(step.reactions)}` : ""]),
    ...earlierBlocks(step.earlier),
  ];
}

function threadTitle(thread: Thread): string {
  const { resolved, resolved_by, outdated } = thread;
  const place = threadPlace(thread);
  const resolution = resolved ? `resolved${resolved_by ? ` by ${resolved_by.login}` : ""}` : "unresolved";
  const notes = [
    ...threadNotes(thread),
    resolved === null ? "" : resolution,
    outdated ? "outdated" : "",
  ].filter(Boolean);
  return notes.length > 0 ? `${place} (${notes.join(", ")})` : place;
}

export function groupBlocks(steps: StepGroup, options: MarkOptions, withCode = true): Block[] {
  const [{ thread }] = steps;
  const said = steps.flatMap((step) => stepBlocks(step, options));
  if (!thread) return said;
  const code = withCode ? patchText(threadLines(steps)) : "";
  const inside = [...lines("code", [code]), ...said];
  return [
    { type: "heading", text: threadTitle(thread) },
    ...inside.map((block) => ({ ...block, nested: true })),
  ];
}

export function fileLine({ path, previous_path, status, additions, deletions, modes }: ChangedFile): string {
  return `${path} (${status}${previous_path ? ` from ${previous_path}` : ""}, ${modes ? `${describeModes(modes)}, ` : ""}+${additions} -${deletions})`;
}

/** A file's patch, broken after each line that has threads. Threads on the whole file precede it, and outdated ones follow it. */
function patchBlocks(
  { threads = [], ...file }: ChangedFile & Partial<DiffFile>,
  options: MarkOptions,
): Block[] {
  const blocks: Block[] = [{ type: "heading", text: fileLine(file) }];
  if (file.patch === null) blocks.push({ type: "warning", text: describeNoPatch(file) });
  const [raw, numbered] = [file.patch?.split("\n") ?? [], patchLines({ ...file, threads })];
  const { above, below } = threadsOffLines(threads, numbered);
  blocks.push(...above.flatMap((thread) => groupBlocks(thread, options)));
  let from = 0;
  for (const [at, line] of numbered.entries()) {
    if (line.threads.length === 0) continue;
    blocks.push({ type: "code", text: raw.slice(from, (from = at + 1)).join("\n") });
    blocks.push(...line.threads.flatMap((thread) => groupBlocks(thread, options, false)));
  }
  const rest = lines("code", [raw.slice(from).join("\n")]);
  return [...blocks, ...rest, ...below.flatMap((thread) => groupBlocks(thread, options))];
}

/** The threads on files that a review no longer changes. A part of a diff leaves those to the whole. */
export function otherThreadBlocks(diff: Diff, options: MarkOptions, inFull = true): Block[] {
  const threads = diff.since || diff.path !== undefined ? [] : threadsElsewhere(diff);
  if (threads.length === 0) return [];
  const text = `${plural(threads.length, "thread")} on files that this diff does not show`;
  if (!inFull) return lines("fact", [text]);
  return [{ type: "heading", text }, ...threads.flatMap((thread) => groupBlocks(thread, options))];
}

function diffGaps(files: readonly ChangedFile[] | null, codeGap = ""): Block[] {
  return lines("warning", [
    files ? "" : "The diff is unknown: it is not mirrored.",
    lacksPatches(files) ? codeGap : "",
  ]);
}

function leftOut(count: number, noun: string): Block[] {
  return count > 0 ? [{ type: "event", text: `${plural(count, noun)} left out` }] : [];
}

export function conversationBlocks(item: Conversation, options: MarkOptions = {}): Block[] {
  if (item.withheld) return [titleBlock(item, options), ...lines("warning", item.gaps)];
  return [
    ...headBlocks(item, options),
    { type: "quote", text: item.body },
    ...attachedBlocks(item),
    ...earlierBlocks(item.earlier),
    ...leftOut(item.omitted, "other step"),
    ...groupSteps(item.conversation).flatMap((steps) => groupBlocks(steps, options)),
    ...(item.diff === undefined ? [] : diffGaps(item.diff, item.code_gap)),
    ...(item.diff ?? []).flatMap((file) => patchBlocks(file, options)),
    ...leftOut(item.omitted_files ?? 0, "more changed file"),
  ];
}

export function diffHeadBlocks(diff: Diff, options: MarkOptions = {}): Block[] {
  const { since, files, gaps, code_gap } = diff;
  const about = since
    ? describeSince(since, files)
    : files?.length === 0 && !diff.withheld && !code_gap
      ? ["It changes no file."]
      : [];
  return [
    titleBlock(diff, options),
    ...lines("fact", about),
    ...lines("warning", gaps),
    ...diffGaps(files, code_gap),
  ];
}

export function diffBlocks(diff: Diff, patches: boolean, options: MarkOptions): Block[] {
  const summary = (file: DiffFile): Block => ({
    type: "fact",
    text: `${fileLine(file)}${file.threads.length > 0 ? `, ${plural(file.threads.length, "thread")}` : ""}`,
  });
  const files = diff.files?.flatMap((file) => (patches ? patchBlocks(file, options) : summary(file)));
  return [...diffHeadBlocks(diff, options), ...(files ?? []), ...otherThreadBlocks(diff, options, patches)];
}
