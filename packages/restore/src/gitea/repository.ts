// The export's code, wiki and LFS files. The importer publishes every ref that it is given, so each is chosen here.
import { findCommits, lfsPath, listFiles, RepositoryCopy, scanLfs } from "@x/code";
import { CODE_DIRECTORY, WIKI_DIRECTORY } from "@x/format";
import { gap } from "../gaps.js";
import type { ReviewCode } from "../review-code.js";
import type { Source, SourceItem } from "../source.js";
import type { Dump } from "./dump.js";

/** A pull request's two ends. */
export type Ends = Record<"head" | "base", { ref: string; sha: string }>;

export class Repository {
  /** The mirror's `code.git`, if it may leave. */
  readonly codeDir: string | undefined;
  readonly #copy: RepositoryCopy;
  /** Two commits that stand in for missing ones. A pull request without any makes the server fail on its pages. */
  readonly #standIn: Pick<ReviewCode, "start" | "head">;
  readonly #refs = new Map<string, string>();
  /** How many pull requests each branch is the base of. */
  readonly #bases = new Map<string, number>();

  private constructor(
    codeDir: string | undefined,
    copy: RepositoryCopy,
    standIn: Pick<ReviewCode, "start" | "head">,
  ) {
    this.codeDir = codeDir;
    this.#copy = copy;
    this.#standIn = standIn;
  }

  static async begin(source: Source, dump: Dump): Promise<Repository> {
    const codeDir = source.repository(CODE_DIRECTORY);
    const copy = await RepositoryCopy.begin(codeDir, dump.pathOf("git"));
    const start = await copy.addNote("This stands in for code that the backup did not have.\n");
    const head = await copy.addNote(
      "This stands in for a pull request's commits, which the backup did not have.\n",
      start,
    );
    return new Repository(codeDir, copy, { start, head });
  }

  addPull({ proposal, state }: SourceItem, number: number, code: ReviewCode | undefined): Ends {
    const { start, head } = code ?? this.#standIn;
    const [name, base] = [proposal?.head_branch ?? "", proposal?.base_branch ?? "main"];
    const [tip] = this.codeDir && name ? findCommits(this.codeDir, [`refs/heads/${name}`]) : [];
    // A fork's branch may be called like one of ours, and then must not pass for it.
    const keepsName =
      name !== "" && name !== base && (tip === head || (tip === undefined && state !== "open"));
    const branch = keepsName ? name : `restored-pull-${number}`;
    // Without this ref, all comments on code are dropped.
    this.#refs.set(`refs/pull/${number}/head`, head);
    if (!keepsName && state === "open") this.#refs.set(`refs/heads/${branch}`, head);
    this.#bases.set(base, (this.#bases.get(base) ?? 0) + 1);
    return { head: { ref: branch, sha: head }, base: { ref: base, sha: start } };
  }

  /** A release whose tag is missing would turn into a draft. Gives the tags that the code lacks. */
  addTags(tags: readonly string[]): string[] {
    const names = tags.map((tag) => `refs/tags/${tag}`);
    for (const name of names) this.#refs.set(name, this.#standIn.start);
    const found = this.codeDir ? findCommits(this.codeDir, names) : [];
    return tags.filter((_, at) => !found[at]);
  }

  /** `named` is the default branch, if the mirror tells it. Gives the one that the export has. */
  finish(named: string, signal: AbortSignal | undefined): Promise<string> {
    const bases = [...this.#bases].sort(([, a], [, b]) => b - a).map(([name]) => name);
    const branches = this.codeDir
      ? []
      : [named, ...bases, bases.length > 0 || named ? "" : "main"].filter(Boolean);
    const refs = [
      ...branches.map((name) => [`refs/heads/${name}`, this.#standIn.start] as const),
      ...this.#refs,
    ];
    return this.#copy.finish({ refs, branch: branches[0], signal });
  }

  /** Copies the LFS files that the finished repository names, and none of a former tip. */
  async copyLfs(dump: Dump, signal: AbortSignal | undefined): Promise<{ copied: number; lacking: number }> {
    const paths = Object.keys((await scanLfs(this.#copy.dir, undefined, signal)).files).map(lfsPath);
    const copied = paths.filter(
      (path) => dump.copy(`${CODE_DIRECTORY}/${path}`, `git/${path}`) !== undefined,
    ).length;
    return { copied, lacking: paths.length - copied };
  }
}

/** Gives what the server will not show of it. */
export async function copyWiki(
  source: Source,
  dump: Dump,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  const wiki = source.repository(WIKI_DIRECTORY);
  if (!wiki) return [];
  // The importer ignores a wiki in the place where `dump-repo` puts it.
  await (await RepositoryCopy.begin(wiki, dump.pathOf("git.wiki.git"))).finish({ signal });
  const unseen = listFiles(wiki).filter((path) =>
    /\/.*\.md$|\.(adoc|asciidoc|markdown|rdoc|org|rst|textile|mediawiki|creole)$/i.test(path),
  );
  return gap(
    "Wiki pages that only a clone of the wiki will show, since they are in a folder or not .md",
    unseen,
  );
}
