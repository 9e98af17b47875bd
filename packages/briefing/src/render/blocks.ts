// What `show` says, before it is laid out as text or as Markdown. The strings still hold strangers' text.
import type { ChangedFile, EarlierText, Thread, Verdict } from "@x/mirror/read";
import { nameOf } from "../entries.js";
import type { Diff, DiffFile } from "../show/diff.js";
import { patchLines } from "../show/patch.js";
import type { Conversation, ReviewState } from "../show/show.js";
import { groupSteps, type Step, type StepGroup } from "../show/steps.js";
import { plural } from "./words.js";

export interface Block {
  /** A "quote" is somebody's text and "code" a piece of a diff. The others are one line each. */
  type: "title" | "fact" | "warning" | "heading" | "speaker" | "event" | "quote" | "code";
  text: string;
  url?: string | null;
  /** Whether it belongs to the thread above it. */
  nested?: boolean;
}

const VERDICTS: Record<Verdict, string> = {
  approved: "approved",
  changes_requested: "requested changes",
  commented: "reviewed",
  dismissed: "reviewed (withdrawn)",
};

/** The answer to "Mergeable?". */
export const MERGE_WORDS: Record<ReviewState["merge"], string> = {
  mergeable: "yes",
  conflicts: "no, it has conflicts",
  changes_requested: "no, changes are requested",
  held: "not yet",
  unknown: "unknown",
};

/** A thread's hunk runs from far above down to its line. The forges show this much of it. */
const THREAD_CODE_LINES = 4;
/** Beyond this many checks, those that passed are only counted. */
const NAMED_CHECKS = 6;

const who = (login: string | null): string => login ?? nameOf(null);

function when(at: string | null): string {
  return at === null ? "at an unknown time" : `${at.slice(0, 16).replace("T", " ")}Z`;
}

/** What somebody did, as it reads after their name: "approved", "commented", "closed this". */
export function describeStep({ type, verdict, body }: Pick<Step, "verdict"> & Partial<Step>): string {
  if (type === "event") return body ?? "";
  return type === "commit" ? "committed" : verdict ? VERDICTS[verdict] : "commented";
}

function checkWords(checks: NonNullable<ReviewState["checks"]>): string[] {
  const named = checks.filter(({ state }) => checks.length <= NAMED_CHECKS || state !== "passed");
  const counted = named.length < checks.length ? [`${checks.length - named.length} passed`] : [];
  return [...named.map(({ name, state }) => `${name} ${state}`), ...counted];
}

function reviewFacts(review: ReviewState, { state }: Pick<Conversation, "state">): string[] {
  const { checks, verdicts, commenters, awaited, head_branch, base_branch, merged_by } = review;
  const reviews = verdicts && [
    ...verdicts.map(
      ({ author, verdict, current }) =>
        `${who(author)} ${describeStep({ verdict })}${current ? "" : " (before the last push)"}`,
    ),
    ...commenters.map((login) => `${login} commented`),
  ];
  const listed = (all: string[] | null): string => (all ? all.join(", ") || "none" : "unknown");
  return [
    head_branch && base_branch ? `Branch: ${head_branch} into ${base_branch}` : "",
    state === "merged" ? `Merged ${merged_by ? `by ${merged_by} ` : ""}${when(review.merged_at)}` : "",
    `Checks: ${listed(checks && checkWords(checks))}`,
    `Reviews: ${listed(reviews)}`,
    state === "open" && awaited.length > 0 ? `Awaited: ${awaited.join(", ")}` : "",
    state === "open" ? `Mergeable: ${MERGE_WORDS[review.merge]}` : "",
  ];
}

function lines(type: Block["type"], texts: string[]): Block[] {
  return texts.filter(Boolean).map((text) => ({ type, text }));
}

function titleBlock({ source, reference, title, url }: Omit<Conversation, "diff">): Block {
  return { type: "title", text: `${source}${reference} ${title}`, url };
}

function headBlocks(item: Conversation): Block[] {
  const { state, draft, kind, labels, assignees, milestone, review } = item;
  const { edited, deleted } = item.earlier_texts;
  const what = draft ? " draft" : kind === "discussion" ? " discussion" : "";
  const facts = [
    `${state}${what} · opened by ${who(item.author)} ${when(item.created_at)}`,
    labels.length > 0 ? `Labels: ${labels.join(", ")}` : "",
    assignees.length > 0 ? `Assignees: ${assignees.join(", ")}` : "",
    milestone ? `Milestone: ${milestone}` : "",
    ...(review ? reviewFacts(review, item) : []),
    edited + deleted > 0 ? `Earlier texts: ${edited} edited, ${deleted} deleted` : "",
  ];
  return [titleBlock(item), ...lines("fact", facts), ...lines("warning", item.gaps)];
}

function earlierBlocks(texts: readonly EarlierText[] = []): Block[] {
  return texts.flatMap(({ type, text, noticed_at }): Block[] => {
    const what = type === "title" ? "title" : type === "body" ? "description" : "text";
    return [
      { type: "warning", text: `[edited] The earlier ${what}, found changed ${when(noticed_at)}:` },
      { type: "quote", text },
    ];
  });
}

function attachedBlocks({ attached = [] }: Pick<Step, "attached">): Block[] {
  return attached.map(({ name, url }) => ({ type: "fact", text: `Attached: ${name}`, url }));
}

function stepBlocks(step: Step): Block[] {
  const { type, author, at, body, url } = step;
  const sha = step.sha?.slice(0, 7) ?? "";
  if (type === "commit")
    return [{ type: "event", text: `commit ${sha} ${body.split("\n", 1).join()} ${when(at)}` }];
  const did = `${who(author)} ${describeStep(step)}`;
  if (type === "event") {
    return [{ type: "event", text: `${did}${sha && !body.includes(sha) ? ` (${sha})` : ""} ${when(at)}` }];
  }
  return [
    { type: "speaker", text: `${did} ${when(at)}${step.deleted ? " [deleted]" : ""}`, url },
    { type: "quote", text: body },
    ...attachedBlocks(step),
    ...earlierBlocks(step.earlier),
  ];
}

function threadTitle({ path, line, resolved, resolved_by, outdated }: Thread): string {
  const place = path === null ? "Thread" : `${path}${line === null ? "" : `:${line}`}`;
  const resolution = resolved ? `resolved${resolved_by ? ` by ${resolved_by.login}` : ""}` : "unresolved";
  const notes = [resolved === null ? "" : resolution, outdated ? "outdated" : ""].filter(Boolean);
  return notes.length > 0 ? `${place} (${notes.join(", ")})` : place;
}

function groupBlocks(steps: StepGroup, withCode = true): Block[] {
  const [{ thread }] = steps;
  if (!thread) return steps.flatMap(stepBlocks);
  const code = withCode
    ? (thread.hunk?.trimEnd().split("\n").slice(-THREAD_CODE_LINES).join("\n") ?? "")
    : "";
  const inside = [...lines("code", [code]), ...steps.flatMap(stepBlocks)];
  return [
    { type: "heading", text: threadTitle(thread) },
    ...inside.map((block) => ({ ...block, nested: true })),
  ];
}

function fileLine({ path, previous_path, status, additions, deletions }: ChangedFile): string {
  return `${path} (${status}${previous_path ? ` from ${previous_path}` : ""}, +${additions} -${deletions})`;
}

/** A file's patch, broken after each line that has threads. Outdated threads follow it. */
function patchBlocks({ threads = [], ...file }: ChangedFile & Partial<DiffFile>): Block[] {
  const blocks: Block[] = [{ type: "heading", text: fileLine(file) }];
  if (file.patch === null)
    blocks.push({ type: "warning", text: "No patch: the file is binary, or too large." });
  const raw = file.patch?.split("\n") ?? [];
  const elsewhere = new Set(threads);
  let from = 0;
  for (const [at, line] of patchLines({ ...file, threads }).entries()) {
    if (line.threads.length === 0) continue;
    blocks.push({ type: "code", text: raw.slice(from, (from = at + 1)).join("\n") });
    for (const thread of line.threads) {
      elsewhere.delete(thread);
      blocks.push(...groupBlocks(thread, false));
    }
  }
  const rest = lines("code", [raw.slice(from).join("\n")]);
  return [...blocks, ...rest, ...[...elsewhere].flatMap((thread) => groupBlocks(thread))];
}

const NO_DIFF: Block = { type: "warning", text: "The diff is unknown: it is not mirrored." };

function leftOut(count: number, noun: string): Block[] {
  return count > 0 ? [{ type: "event", text: `${plural(count, noun)} left out` }] : [];
}

export function conversationBlocks(item: Conversation): Block[] {
  return [
    ...headBlocks(item),
    { type: "quote", text: item.body },
    ...attachedBlocks(item),
    ...earlierBlocks(item.earlier),
    ...leftOut(item.omitted, "other step"),
    ...groupSteps(item.conversation).flatMap((steps) => groupBlocks(steps)),
    ...(item.diff === null ? [NO_DIFF] : (item.diff ?? []).flatMap(patchBlocks)),
    ...leftOut(item.omitted_files ?? 0, "more changed file"),
  ];
}

export function diffBlocks(diff: Diff, patches: boolean): Block[] {
  const summary = (file: DiffFile): Block => ({
    type: "fact",
    text: `${fileLine(file)}${file.threads.length > 0 ? `, ${plural(file.threads.length, "thread")}` : ""}`,
  });
  const files = diff.files?.flatMap((file) => (patches ? patchBlocks(file) : summary(file)));
  return [titleBlock(diff), ...lines("warning", diff.gaps), ...(files ?? [NO_DIFF])];
}
