// A project's labels, milestones and releases. The forges name the fields of these so much alike that one reader serves all.
import { loose } from "./loose.js";
import type { Label, Milestone, Person, ReleaseNotes } from "./model.js";

export const LABELS_FILE = "labels.json";
export const MILESTONES_FILE = "milestones.json";

export function parseLabels(rows: unknown): Label[] {
  return loose.records(rows).map((row) => ({
    name: loose.text(row.name),
    color: loose.text(row.color),
    description: loose.text(row.description),
    exclusive: row.exclusive === true,
  }));
}

export function parseMilestones(rows: unknown): Milestone[] {
  return loose.records(rows).map((row) => ({
    title: loose.text(row.title),
    description: loose.text(row.description),
    state: row.state === "closed" ? "closed" : "open",
    created_at: loose.time(row.created_at),
    updated_at: loose.time(row.updated_at),
    closed_at: loose.time(row.closed_at),
    due_at: loose.time(row.due_on ?? row.due_date),
  }));
}

export function parseReleaseNotes(rows: unknown, person: (user: unknown) => Person | null): ReleaseNotes[] {
  return loose.records(rows).map((row) => ({
    tag: loose.text(row.tag_name),
    name: loose.text(row.name),
    body: loose.text(row.body ?? row.description),
    author: person(row.author),
    at: loose.time(row.published_at ?? row.released_at ?? row.created_at),
    draft: row.draft === true,
    prerelease: row.prerelease === true,
  }));
}
