// Reads commits and diffs. Nothing here writes to the repository, checks anything out or reaches a remote.
import { resolve } from "node:path";
import type { GitOptions } from "@x/git";
import { CodeError } from "./errors.js";
import { asInput, FULL_HASH, linesOf, read, tryRead } from "./git.js";

export interface FileChange {
  path: string;
  /** Set for a file that was renamed. */
  previous_path: string | null;
  status: "added" | "removed" | "modified" | "renamed";
  additions: number;
  deletions: number;
  /** Unified hunks, from the first "@@". Null if there are none, and `no_patch` then says why. */
  patch: string | null;
  no_patch?: "binary" | "same text";
  /** Git's modes before and after, such as "100755". Given only if they differ, or it is no plain file. */
  modes?: [string, string];
}

const STATUSES: Record<string, FileChange["status"] | undefined> = { A: "added", D: "removed", R: "renamed" };
const DIFF = [
  "diff-tree",
  "-r",
  "-z",
  "--raw",
  "--patch",
  "--find-renames",
  "--no-ext-diff",
  "--no-textconv",
];

/** The commit that each name stands for: a hash, the start of one, or a whole ref name. Undefined if none is stored. */
export function findCommits(path: string, names: readonly string[]): (string | undefined)[] {
  // Anything else could be a search through the whole history, or two lines.
  const safe = names.map((name) =>
    /^([\da-f]{4,64}|refs\/[^\s~^:]+)$/i.test(name) ? `${name}^{commit}` : "?",
  );
  const found = linesOf(
    read(resolve(path), ["cat-file", "--batch-check=%(objectname)"], { input: asInput(safe) }),
  );
  return found.map((line) => (FULL_HASH.test(line) ? line : undefined));
}

export function checkHashes(...hashes: string[]): void {
  if (hashes.every((hash) => FULL_HASH.test(hash))) return;
  throw new CodeError("ERR_BAD_ARGUMENT", "A commit must be given by its whole hash.");
}

/** Where `head` branched off from any of `bases`. Undefined if they have no commit in common. */
export function branchPoint(path: string, head: string, bases: readonly string[]): string | undefined {
  checkHashes(head, ...bases);
  const { ok, stdout } =
    bases.length > 0 ? tryRead(resolve(path), ["merge-base", head, ...bases]) : { ok: false, stdout: "" };
  return ok ? stdout.trim() : undefined;
}

/** What a forge says of a review. */
export interface ReviewNames {
  /** A hash or a ref. */
  head: string;
  /** A commit of the base branch from before the review was merged. */
  base: string | null;
  baseBranch: string | null | undefined;
  isOpen: boolean;
}

/** A review's head, and the commits of its base branch that lack its own. Undefined if the head is not stored. */
export function findReview(path: string, names: ReviewNames): { head: string; bases: string[] } | undefined {
  const [head, base, tip] = findCommits(path, [
    names.head,
    names.base ?? "",
    `refs/heads/${names.baseBranch ?? ""}`,
  ]);
  if (head === undefined) return undefined;
  // A base branch that has merged the review no longer tells where the review began.
  const usesTip = tip !== undefined && (names.isOpen || !base) && branchPoint(path, head, [tip]) !== head;
  return { head, bases: [base ?? [], usesTip ? tip : []].flat() };
}

/** The last commit that was made by `atMs`, in the line that leads to `head`. */
export function commitAt(path: string, head: string, atMs: number): string | undefined {
  checkHashes(head);
  const before = `--min-age=${Math.max(0, Math.floor(atMs / 1000))}`;
  return (
    read(resolve(path), ["rev-list", "--max-count=1", "--first-parent", before, head]).trim() || undefined
  );
}

/** A file that is added or removed has the mode "000000" on its other side. */
function isModeOfNote(modes: readonly string[]): boolean {
  const present = new Set(modes.filter((mode) => mode !== "000000"));
  return present.size > 1 || !(present.has("100644") || (present.has("100755") && !modes.includes("000000")));
}

function changeOf(
  status: string,
  modes: [string, string],
  paths: readonly string[],
  sections: readonly string[],
): FileChange {
  const hunks = sections.flatMap((section) => {
    const start = section.indexOf("\n@@ ");
    return start < 0 ? [] : section.slice(start + 1).replace(/\n$/, "");
  });
  const patch = hunks.join("\n") || null;
  const isBinary = sections.some((section) => section.includes("\nBinary files "));
  return {
    path: paths.at(-1) ?? "",
    previous_path: status === "R" ? (paths[0] ?? null) : null,
    status: STATUSES[status] ?? "modified",
    additions: patch?.match(/\n\+/g)?.length ?? 0,
    deletions: patch?.match(/\n-/g)?.length ?? 0,
    patch,
    ...(isModeOfNote(modes) && { modes }),
    ...(patch === null && { no_patch: isBinary ? "binary" : "same text" }),
  };
}

/** Git gives a record for each file, with its names as they are, and then the patches in the same order. */
export function diffTrees(
  dir: string,
  from: string,
  to: string,
  options: GitOptions = {},
  paths: readonly string[] = [],
): FileChange[] {
  const output = read(dir, [...DIFF, from, to, "--", ...paths.map((path) => `:(literal)${path}`)], options);
  const end = output.indexOf("\0\0");
  if (end < 0) return [];
  const fields = output.slice(0, end).split("\0").values();
  // Every line of a hunk has a mark in front, so none can pass for a header.
  const sections = `\n${output.slice(end + 2)}`.split("\ndiff --git ").slice(1).values();
  const take = (source: Iterator<string, undefined>, count: number): string[] =>
    Array.from({ length: count }, () => source.next().value ?? "");
  return Array.from(fields, (record) => {
    const status = record.charAt(record.lastIndexOf(" ") + 1);
    // A file that becomes a link has two patches: one removes it, and one adds it.
    const [before = "", after = ""] = record.slice(1).split(" ");
    return changeOf(
      status,
      [before, after],
      take(fields, status === "R" ? 2 : 1),
      take(sections, status === "T" ? 2 : 1),
    );
  });
}

/** The files that differ between two commits. */
export function diffCommits(path: string, from: string, to: string): FileChange[] {
  checkHashes(from, to);
  return diffTrees(resolve(path), from, to);
}

/** A file's text in a commit, or undefined if it has no such file. */
export function readFileAt(path: string, commit: string, file: string): string | undefined {
  checkHashes(commit);
  const { ok, stdout } = tryRead(resolve(path), [
    "cat-file",
    "blob",
    `${commit}:${file.replaceAll("\0", "")}`,
  ]);
  return ok ? stdout : undefined;
}

/** The paths of the default branch's files. */
export function listFiles(path: string): string[] {
  return tryRead(resolve(path), ["ls-tree", "-r", "-z", "--name-only", "HEAD"])
    .stdout.split("\0")
    .filter(Boolean);
}
