// Keeps `code.git` and `wiki.git`. `@x/code` does the work of git, and this says what to ask for and what is a gap.
import { join } from "node:path";
import {
  keepCommits,
  lfsPath,
  scanLfs,
  updateRepository,
  usesLfs,
  type LfsScan,
  type Remote,
  type Update,
} from "@x/code";
import {
  CODE_DIRECTORY,
  codeOf,
  digest,
  EXTRA_GAPS,
  isIntact,
  isRecord,
  loose,
  repositoryMark,
  splitIdentity,
  STATE_DIRECTORY,
  WIKI_DIRECTORY,
} from "@x/format";
import type { GitAccess } from "../forge.js";
import { pauseForCommit } from "../plan/due.js";
import { reasonOf } from "../plan/gaps.js";
import type { Context } from "../sync/context.js";
import { noteGap } from "../sync/top-level.js";
import { LargeFiles } from "./large-file.js";
import { namedCommits } from "./named-commits.js";
import { projectFacts } from "./project.js";

const AUTHORITIES_FILE = `${STATE_DIRECTORY}/cache/authorities.pem`;
const SUFFIXES = { [CODE_DIRECTORY]: ".git", [WIKI_DIRECTORY]: ".wiki.git" };
/** The addresses in an answer expire, so few are asked for at once. */
const LFS_BATCH = 20;

type Directory = keyof typeof SUFFIXES;

export class Repositories {
  readonly #context: Context;
  /** The update of the code in this attempt: undefined before it, and null if there is none to go on from. */
  #code: Update | null | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  get #codeDir(): string {
    return join(this.#context.store.dir, CODE_DIRECTORY);
  }

  /** An attempt lists each repository once, but looks for the commits of its reviews after every step. */
  async update(thorough: boolean): Promise<void> {
    const context = this.#context;
    const isFirst = this.#code === undefined;
    if (isFirst) await this.#updateBoth(thorough);
    if (!this.#code?.exists) return;
    await this.#keepCommits(this.#code.listed, thorough, isFirst && this.#code.changed).catch(
      (error: unknown) => noteGap(context, EXTRA_GAPS.commits, error),
    );
  }

  async #updateBoth(thorough: boolean): Promise<void> {
    const context = this.#context;
    const { store, manifest } = context;
    this.#code = null;
    const { hasCode = true, hasWiki = true } = await projectFacts(context);
    const code = hasCode ? await this.#updateCode(thorough).catch((error: unknown) => error as Error) : null;
    noteGap(context, EXTRA_GAPS.code, code instanceof Error ? code : undefined);
    if (!(code instanceof Error)) this.#code = code;
    if (this.#code?.exists && this.#code.changed) manifest.note({ usesLfs: await usesLfs(this.#codeDir) });

    const wiki = hasWiki
      ? await this.#update(WIKI_DIRECTORY, thorough).catch((error: unknown) => error as Error)
      : null;
    // A forge has no repository for a wiki until its first page. That is believed if the same login got the code.
    const isUnused =
      codeOf(wiki) === "ERR_NO_REPOSITORY" && !(code instanceof Error) && !store.has(WIKI_DIRECTORY);
    noteGap(context, EXTRA_GAPS.wiki, wiki instanceof Error && !isUnused ? wiki : undefined);
  }

  async #updateCode(thorough: boolean): Promise<Update> {
    const { identity, manifest } = this.#context;
    const isNameFresh = manifest.outcome.project !== undefined;
    const name = await this.#name();
    return this.#update(CODE_DIRECTORY, thorough).catch(async (error: unknown) => {
      // Git follows no redirect here, so after a rename only the new name will do.
      if (isNameFresh || (await identity.verifyAgain()).name === name) throw error;
      return this.#update(CODE_DIRECTORY, thorough);
    });
  }

  async #update(directory: Directory, repair: boolean): Promise<Update> {
    const { store, forge, identity, connection, signal, emit } = this.#context;
    const mark = repositoryMark(directory);
    const wasLost = store.has(mark) && !store.has(directory);
    const update = await updateRepository(join(store.dir, directory), await this.#remote(directory), {
      reviewRefs: directory === CODE_DIRECTORY ? forge.normaliser.layout.reviewRefs : undefined,
      fileMode: store.modes.file,
      // Another project may have taken the name.
      beforeChange: () => identity.verify().then(() => store.lock.assertHeld()),
      repair,
      nowMs: connection.usage().now,
      signal,
    });
    if (update.exists && !store.has(mark)) await store.put(mark, Buffer.alloc(0));
    if (update.exists && wasLost)
      emit({
        type: "warning",
        message: `${directory} was missing, and is fetched anew. It lacks the former tips that the forge no longer has.`,
      });
    if (update.damagedCopy)
      emit({
        type: "warning",
        message: `${directory} was damaged, and is fetched anew. What was left of it is in ${update.damagedCopy}.`,
      });
    return update;
  }

  async #keepCommits(listed: ReadonlySet<string>, thorough: boolean, hasChanged: boolean): Promise<void> {
    const context = this.#context;
    const { store, due, connection, signal } = context;
    const { hashes, heads } = await namedCommits(context);
    // GitLab drops a merge request's ref two weeks after it is closed.
    const refs = new Map([...heads].filter(([name]) => !listed.has(name)));
    const mayAsk = (hash: string): boolean => thorough || !due.isWaiting("commit", hash);
    const [saved, state] = [loose.record(store.cache.get("kept-commits")), digest([hashes, [...refs]])];
    let lacking = loose.names(saved.lacking, "");
    if (hasChanged || thorough || saved.state !== state || lacking.some(mayAsk)) {
      const onRefusal = (hash: string): void => due.noteFailure("commit", hash, pauseForCommit);
      const options = { refs, mayAsk, onRefusal, nowMs: connection.usage().now, signal };
      // If this fails, the next run must not take the earlier result for the present one.
      store.cache.set("kept-commits", {});
      lacking = await keepCommits(this.#codeDir, await this.#remote(CODE_DIRECTORY), hashes, options);
      store.cache.set("kept-commits", { state, lacking });
    }
    const refused = lacking.filter((hash) => due.find("commit", hash));
    const reason = [
      refused[0] && `The forge no longer has ${refused.length} of them, such as ${refused[0].slice(0, 12)}.`,
      lacking.length > refused.length && `${lacking.length - refused.length} of them wait for a later sync.`,
    ];
    noteGap(context, EXTRA_GAPS.commits, reason.filter(Boolean).join(" "));
  }

  async saveLfs(thorough: boolean): Promise<void> {
    const context = this.#context;
    const { store, signal } = context;
    if (!store.has(CODE_DIRECTORY)) return;
    const saved = thorough ? undefined : store.cache.get("lfs");
    const earlier = isRecord(saved) && Array.isArray(saved.tips) ? (saved as unknown as LfsScan) : undefined;
    const scan = await scanLfs(this.#codeDir, earlier, signal);
    if (scan !== earlier) store.cache.set("lfs", scan);
    const all = Object.entries(scan.files).map(([sha256, bytes]) => ({
      file: `${CODE_DIRECTORY}/${lfsPath(sha256)}`,
      sha256,
      bytes,
    }));
    const missing = all.filter((file) => !isIntact(store.dir, file, thorough));
    const files = new LargeFiles(context, "lfs", thorough);
    const wanted = files.select(missing);
    let [lacking, why] = [missing.length, ""];
    for (let from = 0; from < wanted.length && !files.isStopped; from += LFS_BATCH) {
      const batch = wanted.slice(from, from + LFS_BATCH);
      const objects = batch.map(({ sha256, bytes }) => ({ oid: sha256, size: bytes }));
      const download = await (await this.#access()).lfs(`${await this.#name()}.git`, objects);
      for (const file of batch) {
        const outcome = await files.fetch({ ...file, download: (sink) => download(file.sha256, sink) });
        if (outcome instanceof Error) why ||= ` ${file.sha256.slice(0, 12)}: ${reasonOf(outcome)}`;
        else lacking--;
      }
    }
    const before = context.manifest.current.gaps?.[EXTRA_GAPS.lfs];
    const count = `${lacking} of ${all.length} are not saved.`;
    noteGap(
      context,
      EXTRA_GAPS.lfs,
      lacking > 0 && (!why && before?.startsWith(count) ? before : count + why),
    );
  }

  async #name(): Promise<string> {
    return (await projectFacts(this.#context)).name ?? splitIdentity(this.#context.forge.identity).name;
  }

  async #access(): Promise<GitAccess> {
    const { connection, forge } = this.#context;
    return (
      (await connection.git?.()) ??
      Promise.reject(new Error(`The package for ${forge.normaliser.provider} fetches no code.`))
    );
  }

  async #remote(directory: Directory): Promise<Remote> {
    const { store } = this.#context;
    const { ca, ...remote } = await (await this.#access()).remote((await this.#name()) + SUFFIXES[directory]);
    if (ca !== undefined) await store.put(AUTHORITIES_FILE, Buffer.from(ca));
    return { ...remote, caFile: ca && join(store.dir, AUTHORITIES_FILE) };
  }
}
