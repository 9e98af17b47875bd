import type { Json } from "../http/exchange.js";
import { entriesOf, type Entry, type EntryOf, type Item } from "../model/item.js";
import { idOfName } from "../model/people.js";
import { hex, seededRng } from "../random.js";
import { timestamp, userJson } from "./json-accounts.js";
import { diffRefs, referenceOf } from "./json-items.js";
import type { GitLabProject } from "./project.js";

/** A row is rendered only if its page is asked for. Null is one that the reader may not see. */
export type Rows = ((() => Json) | null)[];

const typeOf = (item: Item) => (item.kind === "issue" ? "Issue" : "MergeRequest");

/** Changes of state and of labels have lists of their own, and leave no note. */
function systemNote(project: GitLabProject, item: Item, entry: Entry): string | undefined {
  switch (entry.type) {
    case "assigned":
      return `assigned to @${entry.login}`;
    case "unassigned":
      return `unassigned @${entry.login}`;
    case "review-requested":
      return `requested review from @${entry.login}`;
    case "renamed":
      return `changed title from **{-${entry.from}-}** to **{+${entry.to}+}**`;
    case "pushed": {
      const list = entry.commits.map(({ sha, message }) => `<li>${sha.slice(0, 8)} - ${message}</li>`);
      const link = `/${project.path}/-/merge_requests/${item.number}/diffs?diff_id=${entry.id}&start_sha=${entry.before}`;
      return `added ${list.length} commit${list.length === 1 ? "" : "s"}\n\n<ul>${list.join("")}</ul>\n\n[Compare with previous version](${link})`;
    }
    case "cross-referenced":
      return `mentioned in ${entry.source.kind === "issue" ? "issue" : "merge request"} ${referenceOf(entry.source)}`;
    case "referenced":
      return `mentioned in commit ${entry.sha}`;
    case "review":
      if (entry.verdict === "commented") return undefined;
      return entry.verdict === "approved" ? "approved this merge request" : "requested changes";
    case "locked":
      return "locked the discussion";
    case "drafted":
      return "marked this merge request as **draft**";
    case "readied":
      return "marked this merge request as **ready**";
    case "threads-resolved":
      return "resolved all threads";
    default:
      return undefined;
  }
}

function noteJson(project: GitLabProject, item: Item, entry: Entry, fields: Json): Json {
  return {
    id: entry.id,
    type: null,
    body: "body" in entry ? entry.body : undefined,
    author: userJson(project.forge, entry.by),
    created_at: timestamp(entry.at),
    updated_at: timestamp("editedAt" in entry ? entry.editedAt : entry.at),
    system: false,
    ...{
      noteable_id: item.id,
      noteable_type: typeOf(item),
      project_id: project.id,
      noteable_iid: item.number,
    },
    ...{ resolvable: false, confidential: false, internal: false, imported: false, imported_from: "none" },
    commands_changes: {},
    ...fields,
  };
}

function diffNoteJson(project: GitLabProject, item: Item, note: EntryOf<"review-comment">): Json {
  const { path, resolved } = note;
  return noteJson(project, item, note, {
    type: "DiffNote",
    commit_id: null,
    position: {
      ...diffRefs(project.read(item), note.sha),
      ...{ old_path: path, new_path: path, position_type: "text" },
      ...{
        old_line: note.isOld ? note.line : null,
        new_line: note.isOld ? null : note.line,
        line_range: null,
      },
    },
    resolvable: true,
    resolved: resolved !== undefined,
    resolved_by: resolved ? userJson(project.forge, resolved.by) : null,
    resolved_at: resolved ? timestamp(resolved.at) : null,
  });
}

export function discussionsOf(project: GitLabProject, item: Item, viewer?: string): Rows {
  const rows: Rows = [];
  const threads = new Map<number, EntryOf<"review-comment">[]>();
  const add = (id: number, individual: boolean, notes: () => Json[]) =>
    rows.push(() => ({ id: hex(seededRng(id), 40), individual_note: individual, notes: notes() }));
  const addNote = (entry: Entry, id: number, fields: Json = {}) =>
    add(id, true, () => [noteJson(project, item, entry, { id, ...fields })]);

  for (const entry of project.read(item).entries) {
    if (entry.type === "hidden" && entry.among === "discussions") rows.push(null);
    if (project.quirksOf(item).internalNotes?.includes(entry.id)) {
      if (project.members.has(viewer ?? "")) addNote(entry, entry.id, { internal: true, confidential: true });
      else rows.push(null);
    } else if (entry.type === "comment" || (entry.type === "review" && entry.body !== ""))
      addNote(entry, entry.id);
    if (entry.type === "review-comment") {
      const thread = threads.get(entry.threadId) ?? [];
      if (thread.push(entry) > 1) continue;
      threads.set(entry.threadId, thread);
      add(entry.threadId, false, () => thread.map((note) => diffNoteJson(project, item, note)));
    }
    const body = systemNote(project, item, entry);
    if (body !== undefined) addNote(entry, entry.id + 1, { body, system: true });
  }
  return rows;
}

function eventJson(project: GitLabProject, item: Item, { id, by, at }: Entry): Json {
  const user = userJson(project.forge, by);
  return { id, user, created_at: timestamp(at), resource_type: typeOf(item), resource_id: item.id };
}

export function stateEventsOf(project: GitLabProject, item: Item): Rows {
  return entriesOf(project.read(item), "closed", "reopened", "merged").map((entry) => () => ({
    ...eventJson(project, item, entry),
    ...{ source_commit: null, source_merge_request_id: null },
    state: entry.type,
  }));
}

export function labelEventsOf(project: GitLabProject, item: Item): Rows {
  return entriesOf(project.read(item), "labeled", "unlabeled", "hidden").flatMap((entry): Rows => {
    if (entry.type === "hidden") return entry.among === "label-events" ? [null] : [];
    const label = { id: idOfName(entry.label), name: entry.label, description: null, color: "#6699cc" };
    const action = entry.type === "labeled" ? "add" : "remove";
    return [() => ({ ...eventJson(project, item, entry), label, action })];
  });
}

export function rendered(rows: Rows): Json[] {
  return rows.flatMap((render) => (render ? [render()] : []));
}
