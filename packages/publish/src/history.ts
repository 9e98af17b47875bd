import { existsSync } from "node:fs";
import { join } from "node:path";
import { isRecord, isSameStamp, MANIFEST_FILE, shellWord, type Manifest } from "@x/format";
import { initRepo, openRepo, type InitOptions, type Repository } from "@x/push-daemon";
import { parseIfIntact } from "./bundle.js";
import { PublishError } from "./errors.js";
import type { Mirror } from "./mirror.js";
import { prepareClone } from "./restore.js";
import { EVERYTHING_TRAILER, HISTORY, PUBLIC_TRAILER, readLooseHead, readSavedTip, type Tip } from "./tip.js";

/** A mirror's git repository. Git is started only when it is needed. */
export class History {
  readonly #mirror: Mirror;
  readonly #gitDir: string;
  readonly #initOptions: Omit<InitOptions, "gitDir">;
  #repo: Repository | undefined;

  /** `initOptions` apply if the history has to be created. */
  constructor(mirror: Mirror, initOptions: Omit<InitOptions, "gitDir">) {
    this.#mirror = mirror;
    this.#gitDir = join(mirror.dir, HISTORY);
    this.#initOptions = initOptions;
  }

  get exists(): boolean {
    return existsSync(this.#gitDir);
  }

  /** Creates the history if there is none, from the mirror's `.git` if that is a clone of a published one. */
  async open(): Promise<Repository> {
    const gitDir = this.#gitDir;
    return (this.#repo ??= this.exists
      ? await openRepo({ gitDir })
      : // The forges take no other format.
        await initRepo({
          gitDir,
          objectFormat: "sha1",
          ...this.#initOptions,
          ...(await prepareClone(this.#mirror)),
        }));
  }

  /** The newest commit, if there is one. Unless it is the one that was saved, every commit is looked at. */
  async tip(): Promise<Tip | undefined> {
    const saved = readSavedTip(this.#mirror);
    if (saved && saved.head === readLooseHead(this.#gitDir)) return saved;
    const repo = await this.open();
    const { value: head } = await repo.transact({ message: "Nothing is written." }, async (tx) => {
      this.#checkSameProject(parseIfIntact(await tx.readFile(MANIFEST_FILE)));
      return tx.parent;
    });
    if (head === null) return undefined;
    if (head === saved?.head) return saved;
    const hasCommit = async (...filter: string[]): Promise<boolean> =>
      (await repo.git(["rev-list", "--max-count=1", ...filter, head, "--"])) !== "";
    return {
      head,
      isPublic: !(await hasCommit("--invert-grep", `--grep=^${PUBLIC_TRAILER}: yes$`)),
      holdsEverything: await hasCommit(`--grep=^${EVERYTHING_TRAILER}: yes$`),
      pending: undefined,
      uncheckedSince: this.#mirror.exposure.uncheckedSince,
      rule: undefined,
      omissions: {},
    };
  }

  async close(): Promise<void> {
    await this.#repo?.close();
  }

  /** A directory that was emptied keeps its dot-files, and may since have been given to another project. */
  #checkSameProject(committed: unknown): void {
    if (!isRecord(committed)) return;
    const { manifest } = this.#mirror;
    const { provider, identity = "", project } = committed as Partial<Manifest>;
    const same =
      project && manifest.project
        ? isSameStamp(project, manifest.project)
        : identity.toLowerCase() === manifest.identity.toLowerCase();
    if (same && provider === manifest.provider) return;
    throw new PublishError(
      "ERR_HISTORY",
      `The history in this directory is of another project, ${identity}.`,
      {
        hint: `Move ${shellWord(this.#gitDir)} away, and any .git beside it, to begin a new one.`,
      },
    );
  }
}
