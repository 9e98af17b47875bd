import { loose, type ChangedFile, type ReadFile } from "@x/format";

const STATUSES = new Map<unknown, ChangedFile["status"]>([
  ["added", "added"],
  ["copied", "added"],
  ["deleted", "removed"],
  ["renamed", "renamed"],
]);
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Git ends a name that has spaces with a tab, and writes one with odd characters as a C string. */
function pathOf(name: string): string {
  if (!name.startsWith('"')) return name.replace(/\t$/, "").slice(2);
  return name
    .slice(3, name.lastIndexOf('"'))
    .replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_all, octets: string | undefined, letter: string) =>
      octets
        ? Buffer.from(
            octets
              .split("\\")
              .slice(1)
              .map((octet) => parseInt(octet, 8)),
          ).toString()
        : (ESCAPES[letter] ?? letter),
    );
}

/** Each file's hunks, by path. Every line of a hunk has a mark in front, so none can pass for a header. */
function patchesOf(text: string): Map<string, string> {
  const patches = new Map<string, string>();
  for (const section of `\n${text}`.split("\ndiff --git ")) {
    const start = section.indexOf("\n@@ ");
    const [, before = "", after = ""] =
      /\n--- ([^\n]+)\n\+\+\+ ([^\n]+)$/.exec(section.slice(0, Math.max(0, start))) ?? [];
    if (after)
      patches.set(
        pathOf(after === "/dev/null" ? before : after),
        section.slice(start + 1).replace(/\n$/, ""),
      );
  }
  return patches;
}

/** The list of files has no patches. They are in the diff, which is kept for pull requests that were seen open. */
export function diff(read: ReadFile): ChangedFile[] | null {
  const rows = read("files.json");
  if (!Array.isArray(rows)) return null;
  const patches = patchesOf(loose.text(loose.record(read("diff.json")).diff));
  return loose.records(rows).map((row) => ({
    path: loose.text(row.filename),
    previous_path: row.status === "renamed" ? loose.text(row.previous_filename) || null : null,
    status: STATUSES.get(row.status) ?? "modified",
    additions: loose.integer(row.additions) ?? 0,
    deletions: loose.integer(row.deletions) ?? 0,
    patch: patches.get(loose.text(row.filename)) ?? null,
  }));
}
