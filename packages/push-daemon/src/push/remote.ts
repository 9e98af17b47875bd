import { randomBytes } from "node:crypto";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { tryGit, type GitResult, type Setting } from "@x/git";
import { PushError } from "../errors.js";
import { findRef } from "../git/branch.js";
import { LIST_CONFIG, parseConfig } from "../git/config.js";
import type { RepositoryInfo } from "../git/repository-info.js";
import { runGit } from "../git/run.js";
import { removeIfStale } from "../store/stale-lock.js";
import { moveLoginToEnvironment, pinUrl, secretsOf } from "./credentials.js";
import { after } from "./deadline.js";
import { LastPushed } from "./last-pushed.js";
import { failureOf, wasDelivered } from "./outcome.js";

/** A remote as git is told of it for one command. */
interface Target {
  name: string;
  settings: Setting[];
  env: Record<string, string>;
  secrets: string[];
  /** The remote's own settings, keyed without the `remote.NAME.` in front. */
  own: Setting[];
}

/** The name of a remote that exists only in one command's environment. */
const ALIAS = `push-daemon-${randomBytes(4).toString("hex")}`;
const aliased = (own: Setting[]): Setting[] => own.map(([key, value]) => [`remote.${ALIAS}.${key}`, value]);

/**
 * After a push, git sets the local ref that a fetch refspec maps the branch to. In a mirror clone
 * that is the branch itself, so commits made during the push would be dropped.
 */
const movesLocalRefs = ([key, value]: Setting): boolean =>
  key === "fetch" && /:(?!refs\/remotes\/)/.test(value);

/** One branch on one remote. */
export class Remote {
  /** Where git notes what the remote was last seen to have. A URL has no such ref. */
  readonly trackingRef: string | undefined;
  readonly lastPushed: LastPushed;
  readonly #repo: RepositoryInfo;
  readonly #ref: string;
  readonly #name: string;
  readonly #url: string | undefined;
  readonly #signal: AbortSignal;

  constructor(repo: RepositoryInfo, remote: string, ref: string, signal: AbortSignal) {
    const isName = repo.config.has(`remote.${remote}.url`) || !/[/:\\]|^\.|\.git$/.test(remote);
    this.#repo = repo;
    this.#ref = ref;
    this.#name = remote;
    this.#signal = signal;
    if (isName) this.trackingRef = ref.replace("refs/heads/", () => `refs/remotes/${remote}/`);
    // Git runs in the repository, so a relative path is resolved here. It expands a leading tilde itself.
    else this.#url = /^~|^[^/]*:/.test(remote) ? remote.trim() : resolve(remote);
    this.lastPushed = new LastPushed(repo.commonDir, this.#url ?? remote, ref);
  }

  /** The URLs that a push goes to, and whether the tracking ref speaks for those and no other. */
  async destinations(): Promise<{ urls: string[]; isTracked: boolean }> {
    const { name, settings } = await this.#target();
    const listed = await runGit(this.#repo, ["remote", "-v"], { settings, signal: this.#signal });
    const urls = Array.from(listed.matchAll(/^(.*)\t(.*) \(push\)$/gm)).flatMap(([, owner, url]) =>
      owner === name && url !== undefined ? [url] : [],
    );
    if (urls.length === 0) throw new PushError("other", "The remote has no URL to push to.");
    return { urls, isTracked: urls.length === 1 && listed.includes(`${name}\t${urls.join()} (fetch)`) };
  }

  /** The branch's commit at each of `urls`, or undefined where it has none. */
  async tips(urls: string[], timeoutMs: number): Promise<(string | undefined)[]> {
    const target = await this.#target();
    const transport = target.own.filter(([key]) => key !== "url" && key !== "pushurl");
    const tips = await Promise.allSettled(
      urls.map(async (pushUrl) => {
        const { url, settings, env } = moveLoginToEnvironment(pushUrl);
        const probe = `${ALIAS}-probe`;
        const definition = [...transport, ["url", url]].map(([key, value]): Setting => [
          `remote.${probe}.${key}`,
          value,
        ]);
        const result = await this.#run(["ls-remote", "--heads", "--", probe, this.#ref], timeoutMs, {
          settings: [...target.settings, ...settings, ...pinUrl(url), ...definition],
          env: { ...target.env, ...env },
        });
        if (!result.ok) throw failureOf(result, [...target.secrets, ...secretsOf(pushUrl)]);
        return findRef(result.stdout, this.#ref);
      }),
    );
    return tips.map((tip) => {
      if (tip.status === "rejected") throw tip.reason;
      return tip.value;
    });
  }

  /** Fast-forwards the branch to `commit`, or throws. */
  async push(commit: string, timeoutMs: number): Promise<void> {
    const target = await this.#target();
    // Only a refspec with both sides is safe from a configured "+" or another destination.
    const refspec = `${commit}:${this.#ref}`;
    const narrow = ["--no-follow-tags", "--recurse-submodules=no"];
    const args = [
      "-c",
      `remote.${target.name}.mirror=false`,
      "push",
      "--porcelain",
      ...narrow,
      "--",
      target.name,
      refspec,
    ];
    let result = await this.#run(args, timeoutMs, target);
    if (result.stderr.includes(".lock': File exists") && (await this.#removeStaleLocks()))
      result = await this.#run(args, timeoutMs, target);
    if (!wasDelivered(result)) throw failureOf(result, target.secrets);
  }

  /**
   * A remote on this machine is written by a child of our own push, so a kill of ours can leave its branch
   * locked, and no server is there to tidy up. Resolves to whether a lock was removed.
   */
  async #removeStaleLocks(): Promise<boolean> {
    const locks = (await this.destinations()).urls
      .map((url) => url.replace(/^file:\/\//, "").replace(/^~(?=\/)/, homedir))
      .filter((url) => !/^[^/]*:/.test(url))
      .flatMap((path) => ["", ".git", "/.git"].map((end) => resolve(this.#repo.cwd, path + end)))
      .flatMap((gitDir) => [this.#ref, "HEAD"].map((name) => join(gitDir, `${name}.lock`)));
    return locks.filter((lock) => removeIfStale(lock)).length > 0;
  }

  /** A named remote is looked up each time, so that a corrected URL takes effect at the next attempt. */
  async #target(): Promise<Target> {
    if (this.#url !== undefined) {
      const { url, settings, env } = moveLoginToEnvironment(this.#url);
      return {
        name: ALIAS,
        settings: [...settings, ...aliased([["url", url]])],
        env,
        secrets: secretsOf(this.#url),
        own: [],
      };
    }
    const config = parseConfig(await runGit(this.#repo, LIST_CONFIG, { signal: this.#signal }));
    const prefix = `remote.${this.#name}.`;
    const all = config.flatMap(([key, value]): Setting[] =>
      key.startsWith(prefix) && !key.includes(".", prefix.length) ? [[key.slice(prefix.length), value]] : [],
    );
    if (!all.some(([key]) => key === "url" || key === "pushurl")) {
      throw new PushError(
        "other",
        `There is no remote named "${this.#name}".`,
        "push_failed",
        'Add it with "git remote add", or give a URL or a path, such as ./backup.',
      );
    }
    const secrets = [
      ...all.flatMap(([, value]) => secretsOf(value)),
      ...config.flatMap(([key]) => (key.startsWith("url.") ? secretsOf(key.slice("url.".length)) : [])),
    ];
    const own = all.filter((setting) => !movesLocalRefs(setting));
    if (own.length === all.length) return { name: this.#name, settings: [], env: {}, secrets, own };
    return { name: ALIAS, settings: aliased(own), env: {}, secrets, own };
  }

  async #run(
    args: string[],
    timeoutMs: number,
    { settings, env }: Pick<Target, "settings" | "env">,
  ): Promise<GitResult> {
    this.#signal.throwIfAborted();
    const limit = new AbortController();
    const abort = (): void => limit.abort();
    const cancel = after(timeoutMs, abort);
    this.#signal.addEventListener("abort", abort);
    try {
      const result = await tryGit(this.#repo, args, { settings, env, signal: limit.signal });
      if (result.ok || !limit.signal.aborted) return result;
      const when = this.#signal.aborted ? "before the daemon stopped" : `within ${timeoutMs} ms`;
      throw new PushError("timeout", `The remote did not finish ${when}.`);
    } finally {
      cancel();
      this.#signal.removeEventListener("abort", abort);
    }
  }
}
