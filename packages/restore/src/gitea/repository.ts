// The export's code and wiki. The importer publishes every ref that it is given, so each is chosen here.
import { findCommits, listFiles, RepositoryCopy } from "@x/code";
import { CODE_DIRECTORY, WIKI_DIRECTORY } from "@x/format";
import { gap } from "../gaps.js";
import type { ReviewCode } from "../review-code.js";
import type { Source, SourceItem } from "../source.js";
import { beginCopy, type StandIn } from "../stand-in.js";
import type { Output } from "./dump.js";

/** A pull request's two ends. */
export type Ends = Record<"head" | "base", { ref: string; sha: string }>;

export class Repository {
  /** The mirror's `code.git`, if it may leave. */
  readonly codeDir: string | undefined;
  readonly #copy: RepositoryCopy;
  /** A pull request without any commit makes the server fail on its pages. */
  readonly #standIn: StandIn;
  readonly #refs = new Map<string, string>();
  /** How many pull requests each branch is the base of. */
  readonly #bases = new Map<string, number>();

  private constructor(codeDir: string | undefined, copy: RepositoryCopy, standIn: StandIn) {
    this.codeDir = codeDir;
    this.#copy = copy;
    this.#standIn = standIn;
  }

  static async begin(source: Source, output: Output): Promise<Repository> {
    const codeDir = source.repository(CODE_DIRECTORY);
    const { copy, standIn } = await beginCopy(codeDir, output.pathOf("git"));
    return new Repository(codeDir, copy, standIn);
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
  finish(named: string, { borrows }: Output, signal: AbortSignal | undefined): Promise<string> {
    const bases = [...this.#bases].sort(([, a], [, b]) => b - a).map(([name]) => name);
    const branches = this.codeDir
      ? []
      : [named, ...bases, bases.length > 0 || named ? "" : "main"].filter(Boolean);
    const refs = [
      ...branches.map((name) => [`refs/heads/${name}`, this.#standIn.start] as const),
      ...this.#refs,
    ];
    return this.#copy.finish({ refs, branch: branches[0], borrows, signal });
  }
}

/** Gives the copy's path, and what the server will not show of it. Undefined if there is no wiki. */
export async function copyWiki(
  source: Source,
  output: Output,
  signal: AbortSignal | undefined,
): Promise<{ dir: string; gaps: string[] } | undefined> {
  const wiki = source.repository(WIKI_DIRECTORY);
  if (!wiki) return undefined;
  // The importer ignores a wiki in the place where `dump-repo` puts it.
  const copy = await RepositoryCopy.begin(wiki, output.pathOf("git.wiki.git"));
  await copy.finish({ borrows: output.borrows, signal });
  const unseen = listFiles(wiki).filter((path) =>
    /\/.*\.md$|\.(adoc|asciidoc|markdown|rdoc|org|rst|textile|mediawiki|creole)$/i.test(path),
  );
  const what = "Wiki pages that only a clone of the wiki will show, since they are in a folder or not .md";
  return { dir: copy.dir, gaps: gap(what, unseen) };
}
