import { loose, type ChangedFile, type Fields, type ReadFile } from "@x/format";

function statusOf(row: Fields): ChangedFile["status"] {
  if (row.new_file === true) return "added";
  if (row.deleted_file === true) return "removed";
  return row.renamed_file === true ? "renamed" : "modified";
}

function changedFile(row: Fields): ChangedFile {
  const text = loose.text(row.diff);
  // Older servers put the two file names before the first hunk.
  const start = text.search(/^@@/m);
  const patch = start < 0 ? null : text.slice(start).replace(/\n$/, "");
  return {
    path: loose.text(row.new_path ?? row.old_path),
    previous_path: row.renamed_file === true ? loose.text(row.old_path) : null,
    status: statusOf(row),
    additions: patch?.match(/\n\+/g)?.length ?? 0,
    deletions: patch?.match(/\n-/g)?.length ?? 0,
    patch,
  };
}

export function diff(read: ReadFile): ChangedFile[] | null {
  const { changes } = loose.record(read("changes.json"));
  return Array.isArray(changes) ? loose.records(changes).map(changedFile) : null;
}
