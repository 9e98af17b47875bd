import {
  inOrder,
  loose,
  parseReleaseNotes,
  type Entry,
  type Fields,
  type Item,
  type Kind,
  type Normaliser,
  type ReadFile,
} from "@x/format";
import { commentsFile, forgejoLayout } from "../layout.js";
import { isOfPendingReview } from "../privacy.js";
import { attachedFiles, codeComments, comments, commits, reviews } from "./conversation.js";
import { diff } from "./diff.js";
import { events } from "./events.js";
import { particularsOf } from "./particulars.js";
import { authorOf, person } from "./people.js";
import { isDraft, ownerOf, proposal } from "./proposal.js";
import { releaseFiles, releases } from "./releases.js";
import { revisions } from "./revisions.js";

function item(kind: Kind, raw: Fields, read: ReadFile): Item {
  const submitted = (rows: unknown): Fields[] =>
    loose.records(rows).filter((row) => !isOfPendingReview(row, read));
  const timeline = read("events.json");
  const parsers: Record<string, (rows: unknown, file: string) => Entry[]> = {
    [commentsFile(kind)]: comments,
    ...(kind.isReview && {
      "reviews.json": (rows, file) => reviews(rows, file, timeline),
      "review-comments.json": (rows, file) => codeComments(submitted(rows), file, timeline),
    }),
  };
  const said = Object.entries(parsers).map(([file, parse]) => ({ file, parse, rows: read(file) }));
  const entries = inOrder([
    ...(kind.isReview ? commits(read("commits.json"), "commits.json") : []),
    ...said.flatMap(({ file, parse, rows }) => parse(rows, file)),
    ...events(timeline, "events.json", {
      owner: ownerOf(raw),
      reviews: kind.isReview ? read("reviews.json") : undefined,
    }),
  ]);
  const isKnown = said.every(({ rows }) => Array.isArray(rows));
  const isMerged = (raw.merged ?? loose.record(raw.pull_request).merged) === true;
  return {
    state: isMerged ? "merged" : raw.state === "closed" ? "closed" : "open",
    title: loose.text(raw.title),
    body: loose.text(raw.body),
    attached: attachedFiles(raw.assets ?? read("assets.json")),
    author: authorOf(raw),
    draft: isDraft(raw),
    locked: raw.is_locked === true,
    created_at: loose.time(raw.created_at),
    updated_at: loose.time(raw.updated_at),
    closed_at: loose.time(raw.closed_at),
    url: loose.url(raw.html_url),
    labels: loose.names(raw.labels, "name"),
    assignees: loose.names(raw.assignees, "login"),
    milestone: loose.text(loose.record(raw.milestone).title) || null,
    ...particularsOf(raw, timeline),
    // A pull request's own count takes in some of its reviews and none of its code comments.
    comment_count: isKnown
      ? entries.filter(({ type }) => type === "comment").length
      : loose.integer(raw.comments),
    entries,
    conversation_known: isKnown,
    proposal: kind.isReview ? proposal(raw, read) : null,
  };
}

export const forgejoNormaliser: Normaliser = {
  provider: forgejoLayout.provider,
  layout: forgejoLayout,
  version: 4,
  reviewSigil: "#",
  mirrorsClosed: true,
  numberField: "number",
  partNames: {
    "comments.json": "comments",
    "issue-comments.json": "comments",
    "review-comments.json": "comments on code",
    "reviews.json": "reviews",
    "events.json": "events",
    "commits.json": "commits",
    "files.json": "changed files",
    "diff.json": "patches",
    "statuses.json": "checks",
    "assets.json": "attached files",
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
  // Only its address tells whose a label is.
  ownerLabels: ({ labels }) =>
    loose.records(labels).filter(({ url }) => /\/api\/v1\/orgs\/[^/]+\/labels\/\d+$/.test(loose.text(url))),
  dialect: {
    reviewPath: "/pulls/",
    relativeUpload: /^\/?(attachments\/[\da-f-]{36}.*)/s,
    relativeTo: "/",
    hasMathBrackets: true,
  },
  uploadSign: /\/attachments\/[\da-f]{8}-/,
};
