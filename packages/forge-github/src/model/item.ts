import {
  dayOf,
  field,
  inOrder,
  particulars,
  textField,
  type Particulars,
  loose,
  parseReleaseNotes,
  type Entry,
  type Fields,
  type Item,
  type Kind,
  type Normaliser,
  type Proposal,
  type ReadFile,
} from "@x/format";
import { githubLayout } from "../layout.js";
import { isOfPendingReview } from "../privacy.js";
import { checksOf } from "./checks.js";
import { comments, commits, reviewComments, reviews } from "./conversation.js";
import { diff } from "./diff.js";
import { discussion } from "./discussion.js";
import { events } from "./events.js";
import { person, teamName } from "./people.js";
import { reactionsOf } from "./reactions.js";
import { relations } from "./relations.js";
import { releaseFiles, releases } from "./releases.js";
import { revisions } from "./revisions.js";

/** "unstable" means a failing check or status, which may be one that the mirror cannot see. */
function merge({ mergeable, mergeable_state: state }: Fields): Proposal["merge"] {
  if (mergeable === false || state === "dirty") return "conflicts";
  if (mergeable !== true || state === "unknown" || state === undefined) return "unknown";
  return state === "clean" || state === "has_hooks" ? "mergeable" : "held";
}

function ownerOf(pull: Fields): string {
  return loose.text(loose.record(loose.record(loose.record(pull.base).repo).owner).login);
}

function mergedAt(raw: Fields): string | null {
  return loose.time(raw.merged_at ?? loose.record(raw.pull_request).merged_at);
}

/** Once a fork is deleted, only the branch's label still names its owner. */
function forkOf({ head, base }: Fields): Pick<Proposal, "fork"> {
  const [from, into] = [head, base].map((side) => textField(side, "repo", "full_name"));
  const owner = (from ?? textField(head, "label"))?.split(/[/:]/, 1)[0] ?? null;
  const isFork = from ? from !== into : owner !== null && owner !== into?.split("/", 1)[0];
  return into && isFork ? { fork: { owner } } : {};
}

/** Anybody can propose one of a project's branches for another, and strangers do so by mistake. */
function isPushedByMember({ head, base, author_association: association }: Fields): boolean {
  const [from, into] = [head, base].map((side) => textField(side, "repo", "full_name"));
  return from !== null && from === into && !/^(NONE|FIRST_TIME)/.test(loose.text(association));
}

function isQueued(timeline: unknown): boolean {
  const last = loose.records(timeline).findLast(({ event }) => loose.text(event).endsWith("_merge_queue"));
  return last?.event === "added_to_merge_queue";
}

function proposal(raw: Fields, read: ReadFile): Proposal {
  const head = loose.text(loose.record(raw.head).sha) || null;
  const teams = loose.names(raw.requested_teams, "slug").map((slug) => teamName(ownerOf(raw), slug));
  return {
    head_sha: head,
    // GitHub takes a reviewer off this list when they review, and puts them back when asked again.
    awaited: [...loose.names(raw.requested_reviewers, "login"), ...teams],
    ...checksOf(read, head),
    merge: merge(raw),
    merged_by: person(raw.merged_by),
    merged_at: mergedAt(raw),
    // Until then, this is a trial merge that is in no branch.
    merge_sha: mergedAt(raw) && (loose.text(raw.merge_commit_sha) || null),
    base_branch: loose.text(loose.record(raw.base).ref) || null,
    head_branch: loose.text(loose.record(raw.head).ref) || null,
    ...forkOf(raw),
    ...(Boolean(raw.auto_merge) && { auto_merge: true }),
    ...(isQueued(read("events.json")) && { queued: true }),
    ...(isPushedByMember(raw) && { pushed_by_member: true }),
  };
}

const CLOSE_REASONS = new Map<unknown, string>([
  ["completed", "completed"],
  ["not_planned", "not planned"],
  ["duplicate", "duplicate"],
]);

function particularsOf(raw: Fields, timeline: unknown): Particulars {
  const lastPin = loose.records(timeline).findLast(({ event }) => event === "pinned" || event === "unpinned");
  return particulars({
    lock_reason: raw.locked === true && loose.text(raw.active_lock_reason),
    close_reason: raw.state === "closed" && CLOSE_REASONS.get(raw.state_reason),
    milestone_due_on: dayOf(field(raw, "milestone", "due_on")),
    pinned: lastPin?.event === "pinned",
    category: textField(raw, "type", "name"),
    relations: relations(raw, timeline),
  });
}

function conversation(kind: Kind, raw: Fields, read: ReadFile): Pick<Item, "entries" | "conversation_known"> {
  let known = true;
  const said = (file: string, parse: (rows: unknown, file: string) => Entry[]): Entry[] => {
    const rows = read(file);
    known &&= Array.isArray(rows);
    return parse(rows, file);
  };
  const submitted = (rows: unknown): Fields[] =>
    loose.records(rows).filter((row) => !isOfPendingReview(row, read("reviews.json")));
  const entries = kind.isReview
    ? [
        ...commits(read("commits.json"), "commits.json"),
        ...said("issue-comments.json", comments),
        ...said("reviews.json", (rows, file) => reviews(rows, file, read("events.json"))),
        ...said("review-comments.json", (rows, file) =>
          reviewComments(submitted(rows), file, read("threads.json"), read("reviews.json")),
        ),
      ]
    : said("comments.json", comments);
  const happened = events(read("events.json"), "events.json", {
    own: raw,
    owner: ownerOf(raw),
    reviews: kind.isReview ? read("reviews.json") : undefined,
  });
  return { entries: inOrder([...entries, ...happened]), conversation_known: known };
}

function item(kind: Kind, raw: Fields, read: ReadFile): Item {
  if (kind.name === "discussion") return discussion(raw, read);
  const merged = mergedAt(raw) !== null || raw.merged === true;
  const commentCount = loose.integer(raw.comments);
  return {
    state: merged ? "merged" : raw.state === "closed" ? "closed" : "open",
    title: loose.text(raw.title),
    body: loose.text(raw.body),
    ...reactionsOf(raw.reactions),
    author: person(raw.user, raw.author_association),
    draft: raw.draft === true,
    locked: raw.locked === true,
    created_at: loose.time(raw.created_at),
    updated_at: loose.time(raw.updated_at),
    closed_at: mergedAt(raw) ?? loose.time(raw.closed_at),
    url: loose.url(raw.html_url),
    labels: loose.names(raw.labels, "name"),
    assignees: loose.names(raw.assignees, "login"),
    milestone: loose.text(loose.record(raw.milestone).title) || null,
    comment_count: commentCount === null ? null : commentCount + (loose.integer(raw.review_comments) ?? 0),
    ...particularsOf(raw, read("events.json")),
    ...conversation(kind, raw, read),
    proposal: kind.isReview ? proposal(raw, read) : null,
  };
}

export const githubNormaliser: Normaliser = {
  provider: githubLayout.provider,
  layout: githubLayout,
  version: 7,
  reviewSigil: "#",
  mirrorsClosed: false,
  numberField: "number",
  partNames: {
    "comments.json": "comments",
    "issue-comments.json": "comments",
    "review-comments.json": "comments on code",
    "reviews.json": "reviews",
    "events.json": "events",
    "commits.json": "commits",
    "files.json": "changed files",
    "check-runs.json": "checks",
    "statuses.json": "commit statuses",
    "threads.json": "marks of resolved threads",
  },
  item,
  diff,
  revisions,
  releases: {
    file: "releases.json",
    parse: releases,
    files: releaseFiles,
    notes: (rows) => parseReleaseNotes(rows, person),
  },
  dialect: { knowsGhPrefix: true, ownerPath: "/orgs/", unescapesMath: true },
  uploadSign: /\/user-attachments\/|user-images\.github|\/(assets|files)\/\d+\/[\w.%-]/,
};
