import {
  hasBotName,
  loose,
  UNKNOWN_EVENT,
  type Entry,
  type Fields,
  type Person,
  type Thread,
} from "@x/format";
import { linesOf, suggestionsOf } from "./lines.js";
import { systemNote } from "./system-notes.js";

export const DISCUSSIONS_FILE = "discussions.json";
export const APPROVALS_FILE = "approvals.json";

// The users behind access tokens, service accounts and GitLab's own reviewer. An embedded user has no `bot` flag.
const GENERATED_NAME = /^(project|group)_\d+_bot|^service_account_|^GitLabDuo$/;

export function person(user: unknown): Person | null {
  const { username: login, name, bot } = loose.record(user);
  if (typeof login !== "string") return null;
  // A deleted account's work passes to this user, whose login gets a number if "ghost" was taken.
  if (name === "Ghost User" && /^ghost\d+$/.test(login)) return { login: "ghost", role: "other" };
  // Service Desk files people's e-mails under this name.
  if (login === "support-bot") return { login, role: "other" };
  return { login, role: bot === true || GENERATED_NAME.test(login) || hasBotName(login) ? "bot" : "other" };
}

function threadOf(discussion: Fields, notes: Fields[], headSha: unknown): Thread | undefined {
  const spoken = notes.filter((note) => note.system !== true);
  const resolvable = spoken.filter((note) => note.resolvable === true);
  if (resolvable.length === 0 && discussion.individual_note !== false) return undefined;
  const position = loose.record(spoken[0]?.position);
  const resolved = resolvable.length === 0 ? null : resolvable.every((note) => note.resolved === true);
  return {
    id: loose.text(discussion.id),
    path: loose.text(position.new_path ?? position.old_path) || null,
    ...linesOf(position),
    resolved,
    resolved_by: resolved ? person(resolvable.at(-1)?.resolved_by) : null,
    // After a push, GitLab moves a thread to the new head unless its line has changed.
    outdated: typeof position.head_sha === "string" && position.head_sha !== headSha,
  };
}

/** `item` is the issue or merge request that the discussions belong to. */
export function discussions(rows: unknown, item: Fields): Entry[] {
  const itemUrl = loose.url(item.web_url);
  return loose.records(rows).flatMap((discussion) => {
    const notes = loose.records(discussion.notes);
    const thread = threadOf(discussion, notes, item.sha);
    return notes.flatMap((note) => {
      // This is also the note's anchor on GitLab's own page.
      const id = `note_${loose.integer(note.id) ?? ""}`;
      const entry: Entry = {
        type: "comment",
        id,
        url: itemUrl && `${itemUrl}#${id}`,
        author: person(note.author),
        at: loose.time(note.created_at),
        updated_at: loose.time(note.updated_at),
        body: loose.text(note.body),
        file: DISCUSSIONS_FILE,
      };
      if (note.system === true) return systemNote(entry);
      return thread ? { ...entry, thread, ...suggestionsOf(note) } : entry;
    });
  });
}

/** The notes say when an approval was given, but only the approvals file says whether it still stands. */
export function withApprovals(entries: Entry[], approvals: unknown): Entry[] {
  const standing = new Map(
    loose.records(loose.record(approvals).approved_by).map((row) => [person(row.user)?.login, row]),
  );
  const lastVerdicts = new Map<string | undefined, Entry>();
  const noted = entries.map((entry): Entry => {
    const login = entry.author?.login;
    if (entry.verdict && entry.verdict !== "commented") lastVerdicts.set(login, entry);
    const withdrawn = entry.verdict === "approved" && approvals !== undefined && !standing.has(login);
    return withdrawn ? { ...entry, verdict: "dismissed", former_verdict: "approved" } : entry;
  });
  // The note is written a little later than the approval.
  const unnoted = [...standing].flatMap(([login, row]): Entry[] => {
    const last = lastVerdicts.get(login);
    const at = loose.time(row.approved_at);
    if (last?.verdict === "approved" && (at === null || at <= (last.at ?? ""))) return [];
    const id = `approval_${loose.integer(loose.record(row.user).id) ?? ""}`;
    return [
      {
        type: "review",
        id,
        author: person(row.user),
        at,
        body: "",
        file: APPROVALS_FILE,
        verdict: "approved",
      },
    ];
  });
  return [...noted, ...unnoted];
}

/** A commit names an e-mail address, not an account. The file has the newest first. */
export function commits(rows: unknown, file: string): Entry[] {
  return loose
    .records(rows)
    .reverse()
    .map((row) => ({
      type: "commit",
      author: null,
      at: loose.time(row.committed_date ?? row.created_at),
      body: loose.text(row.message ?? row.title),
      file,
      sha: loose.text(row.id),
      url: loose.url(row.web_url),
    }));
}

function event(row: Fields, body: string, file: string): Entry {
  return { type: "event", author: person(row.user), at: loose.time(row.created_at), body, file };
}

export function stateEvents(rows: unknown, file: string): Entry[] {
  return loose.records(rows).map((row) => {
    if (row.state === "closed") return { ...event(row, "closed", file), action: "closed" };
    if (row.state === "reopened" || row.state === "opened")
      return { ...event(row, "reopened", file), action: "reopened" };
    return event(row, row.state === "merged" ? "merged" : UNKNOWN_EVENT, file);
  });
}

export function labelEvents(rows: unknown, file: string): Entry[] {
  return loose.records(rows).map((row) => {
    const name = loose.text(loose.record(row.label).name) || "(deleted label)";
    const removed = row.action === "remove";
    const entry = event(row, `${removed ? "removed" : "added"} the label ${name}`, file);
    return { ...entry, action: removed ? "unlabelled" : "labelled", targets: [name] };
  });
}

/** Merging or closing a merge request leaves no note on newer servers, but its own fields tell of it. */
export function ending(request: Fields, notes: Entry[]): Entry[] {
  const { state } = request;
  if (state !== "merged" && state !== "closed") return [];
  const at = loose.time(request[`${state}_at`]);
  if (at === null || notes.some(({ action }) => action === state)) return [];
  const author = person(state === "merged" ? (request.merge_user ?? request.merged_by) : request.closed_by);
  const sha = loose.text(request.merge_commit_sha ?? request.squash_commit_sha) || undefined;
  return [{ type: "event", author, at, body: state, file: "merge-request.json", action: state, sha }];
}
