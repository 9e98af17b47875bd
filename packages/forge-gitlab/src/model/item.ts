import {
  inOrder,
  loose,
  parseReleaseNotes,
  withReactions,
  type Entry,
  type Fields,
  type Item,
  type Kind,
  type Normaliser,
  type ReadFile,
  type Todo,
} from "@x/format";
import { gitlabLayout, ISSUE, MERGE_REQUEST } from "../layout.js";
import {
  APPROVALS_FILE,
  commits,
  discussions,
  DISCUSSIONS_FILE,
  ending,
  labelEvents,
  person,
  stateEvents,
  withApprovals,
} from "./conversation.js";
import { diff } from "./diff.js";
import { particularsOf } from "./particulars.js";
import { proposal } from "./proposal.js";
import { releaseFiles, releases } from "./releases.js";
import { revisions } from "./revisions.js";
import { stateOf } from "./state.js";

function conversation(kind: Kind, raw: Fields, read: ReadFile): Pick<Item, "entries" | "conversation_known"> {
  const from = (file: string, parse: (rows: unknown, file: string) => Entry[]): Entry[] =>
    parse(read(file), file);
  const rows = read(DISCUSSIONS_FILE);
  const notes = inOrder(discussions(rows, raw));
  if (!kind.isReview) {
    const states = from("resource-state-events.json", stateEvents);
    const labels = from("resource-label-events.json", labelEvents);
    return { entries: inOrder([...notes, ...states, ...labels]), conversation_known: Array.isArray(rows) };
  }
  const approvals = read(APPROVALS_FILE);
  return {
    entries: inOrder([
      ...from("commits.json", commits),
      ...withApprovals(notes, approvals),
      ...ending(raw, notes),
    ]),
    conversation_known: Array.isArray(rows) && approvals !== undefined,
  };
}

function item(kind: Kind, raw: Fields, read: ReadFile): Item {
  const told = conversation(kind, raw, read);
  return {
    state: stateOf(raw.state),
    title: loose.text(raw.title),
    body: loose.text(raw.description),
    ...withReactions({ "👍": raw.upvotes, "👎": raw.downvotes }),
    author: person(raw.author),
    draft: (raw.draft ?? raw.work_in_progress) === true,
    locked: raw.discussion_locked === true,
    created_at: loose.time(raw.created_at),
    updated_at: loose.time(raw.updated_at),
    closed_at: loose.time(raw.merged_at ?? raw.closed_at),
    url: loose.url(raw.web_url),
    labels: loose.names(raw.labels, "name"),
    assignees: loose.names(raw.assignees, "username"),
    milestone: loose.text(loose.record(raw.milestone).title) || null,
    ...particularsOf(raw, told.entries),
    comment_count: loose.integer(raw.user_notes_count),
    ...told,
    proposal: kind.isReview ? proposal(raw, told.entries, read) : null,
  };
}

const TARGETS = new Map<unknown, Kind>([
  ["Issue", ISSUE],
  ["WorkItem", ISSUE],
  ["MergeRequest", MERGE_REQUEST],
]);

function todo(row: Fields): Todo {
  const target = loose.record(row.target);
  const kind = TARGETS.get(row.target_type);
  const number = loose.integer(target.iid);
  return {
    item: kind && number !== null ? { kind: kind.name, number } : null,
    title: loose.text(target.title ?? row.body),
    action: loose.text(row.action_name).replaceAll("_", " "),
    author: person(row.author),
    at: loose.time(row.created_at),
    url: loose.url(row.target_url),
    ...(target.confidential === true && { restricted: true }),
  };
}

export const gitlabNormaliser: Normaliser = {
  provider: gitlabLayout.provider,
  layout: gitlabLayout,
  version: 5,
  reviewSigil: "!",
  mirrorsClosed: true,
  numberField: "iid",
  partNames: {
    [DISCUSSIONS_FILE]: "comments and events",
    [APPROVALS_FILE]: "approvals",
    "resource-state-events.json": "closings and reopenings",
    "resource-label-events.json": "changes of labels",
    "commits.json": "commits",
    "changes.json": "changed files",
    "pipeline.json": "checks",
    "failed-jobs.json": "failed jobs",
  },
  suggestionsCountLines: true,
  item,
  diff,
  revisions,
  releases: {
    file: "releases.json",
    parse: releases,
    files: releaseFiles,
    notes: (rows) => parseReleaseNotes(rows, person),
  },
  dialect: {
    issuePath: "/-/issues/",
    reviewPath: "/-/merge_requests/",
    hasSubgroups: true,
    relativeUpload: /^\/?(uploads\/[\da-f]{10,32}\/.+)/s,
    relativeTo: "/-/blob/HEAD/",
  },
  uploadSign: /\/uploads\/[\da-f]{32}\//,
  todos: {
    file: "todos.json",
    parse: (rows) =>
      loose
        .records(rows)
        .filter((row) => row.state !== "done")
        .map(todo),
  },
};
