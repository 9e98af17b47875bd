// Makes a repository to give away. It has only the refs that are chosen, and no object that they do not lead to.
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { asInput, borrowingFrom, runIn } from "./git.js";
import { BRANCH_OR_TAG, parseRefs, readRefs, writeRefs, type Refs } from "./refs.js";

export const IDENTITY = {
  GIT_AUTHOR_NAME: "forge-sync",
  GIT_AUTHOR_EMAIL: "",
  GIT_COMMITTER_NAME: "forge-sync",
  GIT_COMMITTER_EMAIL: "",
  // With a fixed time, every copy of a mirror has the same hashes.
  GIT_AUTHOR_DATE: "2000-01-01T00:00:00Z",
  GIT_COMMITTER_DATE: "2000-01-01T00:00:00Z",
};

export interface FinishOptions {
  /** Names with their commits, which are the source's or were added. */
  refs?: Iterable<readonly [string, string]>;
  branch?: string;
  /** Reads the source's objects where they are. Such a copy can be pushed from, but not moved to another machine. */
  borrows?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

const asBytes = (name: string): string => Buffer.from(name).toString("latin1");

/** Leaves out names that git forbids, or that clash with a ref as a file does with a directory. */
function addNew(refs: Refs, more: Iterable<readonly [string, string]>): void {
  const parentsOf = (name: string): string[] =>
    Array.from(name.matchAll(/\//g), ({ index }) => name.slice(0, index));
  const directories = new Set([...refs.keys()].flatMap(parentsOf));
  for (const [name, hash] of parseRefs(
    asInput(Array.from(more, ([ref, hash]) => `${hash}\t${asBytes(ref).replace(/\s/g, "?")}`)),
  )) {
    if (refs.has(name) || directories.has(name) || parentsOf(name).some((parent) => refs.has(parent)))
      continue;
    refs.set(name, hash);
    for (const parent of parentsOf(name)) directories.add(parent);
  }
}

export class RepositoryCopy {
  readonly dir: string;
  readonly #source: string | undefined;

  private constructor(source: string | undefined, dir: string) {
    this.#source = source;
    this.dir = dir;
  }

  /** Makes an empty bare repository at `path`. Without a source, it will have only what is added. */
  static async begin(source: string | undefined, path: string): Promise<RepositoryCopy> {
    const from = source && resolve(source);
    const format = from ? (await runIn(from, ["rev-parse", "--show-object-format"])).trim() : "sha1";
    await runIn(resolve(path), ["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
    return new RepositoryCopy(from, resolve(path));
  }

  /** Adds a commit that has only this text, as its README, and gives its hash. */
  async addNote(text: string, parent?: string): Promise<string> {
    const run = async (args: string[], input: string): Promise<string> =>
      (await runIn(this.dir, args, { input, env: IDENTITY })).trim();
    const tree = await run(
      ["mktree"],
      `100644 blob ${await run(["hash-object", "-w", "--stdin"], text)}\tREADME.md\n`,
    );
    return run(["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), tree], text);
  }

  /**
   * Copies the source's branches and tags, and adds those of `refs` whose names are free. Gives the default branch, which
   * is `branch` only if there is no source.
   */
  async finish({ refs: more = [], branch = "main", borrows, signal }: FinishOptions = {}): Promise<string> {
    const [from, dir] = [this.#source, this.dir];
    const refs: Refs = new Map(
      [...(from ? await readRefs(from) : [])].filter(([name]) => BRANCH_OR_TAG.test(name)),
    );
    addNew(refs, more);
    // Git makes a pack in its own repository first, so it runs in the copy and only borrows from the source.
    const pack = ["pack-objects", "--quiet", "--revs", "--delta-base-offset", join(dir, "objects/pack/pack")];
    if (from && borrows)
      await writeFile(join(dir, "objects/info/alternates"), `${JSON.stringify(`${from}/objects`)}\n`);
    else if (from)
      await runIn(dir, pack, { input: asInput(refs.values()), env: borrowingFrom(from), signal });
    await writeRefs(dir, [...refs]);
    const head = from ? (await runIn(from, ["symbolic-ref", "HEAD"])).trim() : `refs/heads/${branch}`;
    await runIn(dir, ["symbolic-ref", "HEAD", head]);
    return head.replace("refs/heads/", "");
  }
}
