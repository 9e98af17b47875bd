import {
  hasBotName,
  loose,
  type Entry,
  type Fields,
  type Person,
  type Thread,
  type Verdict,
} from "@x/mirror/read";

export const DISCUSSIONS_FILE = "discussions.json";
export const APPROVALS_FILE = "approvals.json";

// The users behind access tokens and service accounts.
const GENERATED_NAME = /^(project|group)_\d+_bot|^service_account_/;

export function person(user: unknown): Person | null {
  const { username: login, bot } = loose.record(user);
  if (typeof login !== "string") return null;
  // Service Desk files people's e-mails under this name.
  if (login === "support-bot") return { login, role: "other" };
  return { login, role: bot === true || GENERATED_NAME.test(login) || hasBotName(login) ? "bot" : "other" };
}

// A system note says what happened only in prose. One in other words stays a plain event.
const VERDICTS: [RegExp, Verdict][] = [
  [/^approved this merge request/, "approved"],
  [/^unapproved this merge request/, "dismissed"],
  [/^requested changes/, "changes_requested"],
  [/^left review comments/, "commented"],
];
const ACTIONS: [RegExp, NonNullable<Entry["action"]>][] = [
  [/^added \d+ (new )?commits?/, "pushed"],
  [/^assigned to /, "assigned"],
  [/^requested review from /, "review_requested"],
  [/^(status changed to )?reopened$/i, "reopened"],
];

function systemNote(entry: Entry): Entry {
  const [body = ""] = entry.body.split("\n", 1);
  const verdict = VERDICTS.find(([pattern]) => pattern.test(body))?.[1];
  if (verdict) return { ...entry, type: "review", body: "", verdict };
  const event: Entry = { ...entry, type: "event", body };
  const action = ACTIONS.find(([pattern]) => pattern.test(body))?.[1];
  if (action !== "assigned" && action !== "review_requested") return action ? { ...event, action } : event;
  // One note tells both: "assigned to @a and unassigned @b".
  const [added = ""] = body.split(/ and (?:unassigned|removed) /, 1);
  return { ...event, action, targets: added.match(/(?<=@)[\w.-]+/g) ?? [] };
}

function threadOf(discussion: Fields, notes: Fields[]): Thread | undefined {
  const spoken = notes.filter((note) => note.system !== true);
  const resolvable = spoken.filter((note) => note.resolvable === true);
  if (resolvable.length === 0 && discussion.individual_note !== false) return undefined;
  const position = loose.record(spoken[0]?.position);
  return {
    id: loose.text(discussion.id),
    path: loose.text(position.new_path ?? position.old_path) || null,
    line: loose.integer(position.new_line) ?? loose.integer(position.old_line),
    resolved: resolvable.length === 0 ? null : resolvable.every((note) => note.resolved === true),
  };
}

export function discussions(rows: unknown): Entry[] {
  return loose.records(rows).flatMap((discussion) => {
    const notes = loose.records(discussion.notes);
    const thread = threadOf(discussion, notes);
    return notes.map((note) => {
      const entry: Entry = {
        type: "comment",
        author: person(note.author),
        at: loose.time(note.created_at),
        body: loose.text(note.body),
        file: DISCUSSIONS_FILE,
      };
      if (note.system === true) return systemNote(entry);
      return thread ? { ...entry, thread } : entry;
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
    return withdrawn ? { ...entry, verdict: "dismissed" } : entry;
  });
  // The note is written a little later than the approval.
  const unnoted = [...standing].flatMap(([login, row]): Entry[] => {
    const last = lastVerdicts.get(login);
    const at = loose.time(row.approved_at);
    if (last?.verdict === "approved" && (at === null || at <= (last.at ?? ""))) return [];
    return [
      { type: "review", author: person(row.user), at, body: "", file: APPROVALS_FILE, verdict: "approved" },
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
    }));
}

function event(row: Fields, body: string, file: string): Entry {
  return { type: "event", author: person(row.user), at: loose.time(row.created_at), body, file };
}

export function stateEvents(rows: unknown, file: string): Entry[] {
  return loose.records(rows).map((row) => {
    const entry = event(row, loose.text(row.state), file);
    if (row.state === "closed") return { ...entry, action: "closed" };
    return row.state === "reopened" || row.state === "opened" ? { ...entry, action: "reopened" } : entry;
  });
}

export function labelEvents(rows: unknown, file: string): Entry[] {
  return loose.records(rows).map((row) => {
    const name = loose.text(loose.record(row.label).name) || "(deleted label)";
    return event(row, `${row.action === "remove" ? "unlabeled" : "labeled"} ${name}`, file);
  });
}
