import { headSha, type Commit, type Content } from "../model/item.js";
import { between, hex, seededRng, skewed, type Rng } from "../random.js";
import { changeTitle, codeLine, noun } from "./text.js";

export interface ChangedFile {
  path: string;
  sha: string;
  additions: number;
  deletions: number;
  /** Undefined for a binary file. */
  patch: (() => string) | undefined;
}

/** It ends in the review's number, which spares an index of every commit. */
export function commitSha(rng: Rng, reviewNumber: number): string {
  return hex(rng, 34) + reviewNumber.toString(16).padStart(6, "0");
}

export function reviewNumberOf(
  { reviewNumbers }: { reviewNumbers: ReadonlyMap<string, number> },
  sha: string,
): number {
  return reviewNumbers.get(sha) ?? Number.parseInt(sha.slice(34), 16);
}

/** Another object's id that follows from this one's, such as a commit's tree. */
export function derivedSha(sha: string, salt: number): string {
  return hex(seededRng(Number.parseInt(sha.slice(0, 8), 16) + salt), 40);
}

export function newCommits(
  rng: Rng,
  reviewNumber: number,
  count: number,
  author: string,
  at: number,
): Commit[] {
  return Array.from({ length: count }, () => ({
    sha: commitSha(rng, reviewNumber),
    author,
    message: changeTitle(rng),
    at,
  }));
}

export function parentSha(content: Content, index: number): string {
  return content.commits[index - 1]?.sha ?? content.baseSha;
}

export function branchName({ author, branches }: Content, number: number): string {
  return branches?.head ?? `${author.replace(/\W/g, "-")}/change-${number}`;
}

/** The diff follows from head and base alone. Its paths last as long as the first commit. */
export function changedFiles(content: Content, limit = Infinity): ChangedFile[] {
  if (content.files) return content.files.slice(0, limit);
  const numberOf = (sha: string) => Number.parseInt(sha.slice(0, 8), 16);
  const names = seededRng(numberOf(content.commits[0]?.sha ?? content.baseSha));
  const version = numberOf(headSha(content)) ^ numberOf(content.baseSha);
  return Array.from({ length: Math.min(content.fileCount, limit) }, (_, index) => {
    const rng = seededRng(version + index);
    const binary = index % 25 === 24;
    const additions = binary ? 0 : skewed(rng, 2, 150);
    const deletions = binary ? 0 : skewed(rng, 0, 40);
    return {
      path: `src/${noun(names)}/${noun(names)}-${index + 1}.${binary ? "png" : "js"}`,
      sha: hex(rng, 40),
      additions,
      deletions,
      patch: binary ? undefined : () => hunk(seededRng(version - index - 1), additions, deletions),
    };
  });
}

function hunk(rng: Rng, additions: number, deletions: number): string {
  const start = between(rng, 1, 10);
  const lines = (mark: string, length: number) => Array.from({ length }, () => mark + codeLine(rng));
  return [
    `@@ -${start},${deletions + 6} +${start},${additions + 6} @@`,
    ...lines(" ", 3),
    ...lines("-", deletions),
    ...lines("+", additions),
    ...lines(" ", 3),
  ].join("\n");
}
