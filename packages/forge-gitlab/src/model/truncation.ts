import { loose, type Fields } from "@x/format";

/** The names that projects give to files which are empty on purpose. */
const EMPTY_BY_CUSTOM = /(^|\/)(\.\w*keep|\.nojekyll|__init__\.pyi?|py\.typed|\.?empty[^/]*)$/i;

/**
 * Whether GitLab left out a file's text for its size. Before 18.4 it says so by no flag, and only sends an
 * empty text. A binary file is not such a case: its text is "Binary files … differ".
 */
function lacksText(file: Fields): boolean {
  const flags = [file.too_large, file.collapsed].filter((flag) => typeof flag === "boolean");
  if (flags.length > 0) return flags.includes(true);
  if (file.diff !== "") return false;
  // An empty file and a huge one look alike when they are added or removed, so only the name can tell.
  if (file.new_file === true || file.deleted_file === true)
    return !EMPTY_BY_CUSTOM.test(loose.text(file.new_path));
  // A new name or a new mode is a change that needs no text.
  return file.renamed_file !== true && file.a_mode === file.b_mode;
}

/** Over its limits, GitLab drops whole files or their text from `changes.json`, and counts as in "1000+". */
export function isTruncated(changes: unknown): boolean {
  const { changes: rows, changes_count: count, overflow } = loose.record(changes);
  const files = loose.records(rows);
  // Before 13.6 there is no `overflow`. A list with no files at all is a fault, and no cut.
  const lacksFiles = files.length > 0 && files.length < Number(count);
  return overflow === true || loose.text(count).endsWith("+") || lacksFiles || files.some(lacksText);
}
