import { loose, type ChangedFile, type ReadFile } from "@x/format";

const STATUSES = new Map<unknown, ChangedFile["status"]>([
  ["added", "added"],
  ["copied", "added"],
  ["removed", "removed"],
  ["renamed", "renamed"],
]);

export function diff(read: ReadFile): ChangedFile[] | null {
  const rows = read("files.json");
  if (!Array.isArray(rows)) return null;
  return loose.records(rows).map((row) => ({
    path: loose.text(row.filename),
    previous_path: row.status === "renamed" ? loose.text(row.previous_filename) || null : null,
    status: STATUSES.get(row.status) ?? "modified",
    additions: loose.integer(row.additions) ?? 0,
    deletions: loose.integer(row.deletions) ?? 0,
    patch: loose.text(row.patch) || null,
  }));
}
