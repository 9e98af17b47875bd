import {
  hasBotName,
  loose,
  type Entry,
  type Fields,
  type Person,
  type Thread,
  type Verdict,
} from "@x/mirror/read";

const MAINTAINERS = new Set<unknown>(["OWNER", "MEMBER", "COLLABORATOR"]);

export function person(user: unknown, association?: unknown): Person | null {
  const { login, type } = loose.record(user);
  if (typeof login !== "string") return null;
  if (type === "Bot" || hasBotName(login)) return { login, role: "bot" };
  return { login, role: MAINTAINERS.has(association) ? "maintainer" : "other" };
}

function comment(row: Fields, file: string): Entry {
  return {
    type: "comment",
    author: person(row.user, row.author_association),
    at: loose.time(row.created_at),
    body: loose.text(row.body),
    file,
  };
}

export function comments(rows: unknown, file: string): Entry[] {
  return loose.records(rows).map((row) => comment(row, file));
}

/** A reply names the first comment of its thread. The REST API does not say whether one is resolved. */
export function reviewComments(rows: unknown, file: string): Entry[] {
  const threads = new Map<number | null, Thread>();
  return loose.records(rows).map((row) => {
    const first = loose.integer(row.in_reply_to_id) ?? loose.integer(row.id);
    const thread = threads.get(first) ?? {
      id: String(first),
      path: loose.text(row.path) || null,
      line: loose.integer(row.line) ?? loose.integer(row.original_line),
      resolved: null,
    };
    threads.set(loose.integer(row.id), thread).set(first, thread);
    return { ...comment(row, file), thread };
  });
}

// A PENDING review is its author's private draft.
const VERDICTS = new Map<unknown, Verdict>([
  ["APPROVED", "approved"],
  ["CHANGES_REQUESTED", "changes_requested"],
  ["COMMENTED", "commented"],
  ["DISMISSED", "dismissed"],
]);

export function reviews(rows: unknown, file: string): Entry[] {
  return loose.records(rows).flatMap((row): Entry[] => {
    const verdict = VERDICTS.get(row.state);
    if (!verdict) return [];
    const at = loose.time(row.submitted_at);
    // `commit_id` is null once the commit has been collected, and then it is not the head.
    return [{ ...comment(row, file), type: "review", at, verdict, sha: loose.text(row.commit_id) }];
  });
}

export function commits(rows: unknown, file: string): Entry[] {
  return loose.records(rows).map((row) => {
    const commit = loose.record(row.commit);
    // Whoever rebases is the committer, but for edits on the web site that is GitHub's own account.
    const committer = person(row.committer);
    return {
      type: "commit",
      author: committer && committer.login !== "web-flow" ? committer : person(row.author),
      at: loose.time(loose.record(commit.committer).date ?? loose.record(commit.author).date),
      body: loose.text(commit.message),
      file,
      sha: loose.text(row.sha),
    };
  });
}

// Comments have their own file, and the others only record notifications.
const UNTOLD = new Set(["", "commented", "mentioned", "subscribed", "unsubscribed"]);

function objectOf(row: Fields): unknown {
  return (
    loose.record(row.assignee).login ??
    loose.record(row.label).name ??
    loose.record(row.milestone).title ??
    loose.record(row.rename).to ??
    loose.record(loose.record(row.source).issue).html_url ??
    row.commit_id
  );
}

export function events(rows: unknown, file: string): Entry[] {
  return loose.records(rows).flatMap((row): Entry[] => {
    const name = loose.text(row.event);
    if (UNTOLD.has(name)) return [];
    const object = loose.text(objectOf(row));
    const entry: Entry = {
      type: "event",
      author: person(row.assigner ?? row.actor),
      at: loose.time(row.created_at),
      body: `${name.replaceAll("_", " ")} ${object}`.trim(),
      file,
    };
    if (name === "assigned") return [{ ...entry, action: name, targets: [object] }];
    return [name === "closed" || name === "reopened" ? { ...entry, action: name } : entry];
  });
}
