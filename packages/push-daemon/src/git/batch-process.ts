import { Socket } from "node:net";
import { startGit, type GitContext, type GitProcess, type Setting } from "@x/git";
import { gitFailed } from "../errors.js";

interface Reply {
  hasMore(): Promise<boolean>;
  line(): Promise<string>;
  bytes(length: number): Promise<Buffer>;
}

export function replyOf(git: GitProcess, args: string[]): Reply {
  const chunks = git.child.stdout[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
  let unread: Buffer = Buffer.alloc(0);

  async function nextChunk(): Promise<Buffer> {
    const chunk = (await chunks.next().catch(() => undefined))?.value;
    if (chunk === undefined) throw gitFailed(args, (await git.ended).stderr);
    return chunk;
  }

  return {
    async hasMore() {
      if (unread.length === 0) unread = (await chunks.next()).value ?? unread;
      return unread.length > 0;
    },
    async line() {
      while (!unread.includes("\n")) unread = Buffer.concat([unread, await nextChunk()]);
      const end = unread.indexOf("\n");
      const line = unread.toString("utf8", 0, end);
      unread = unread.subarray(end + 1);
      return line;
    },
    async bytes(length) {
      const bytes = Buffer.allocUnsafe(length);
      for (let filled = 0; filled < length;) {
        if (unread.length === 0) unread = await nextChunk();
        const copied = unread.copy(bytes, filled);
        unread = unread.subarray(copied);
        filled += copied;
      }
      return bytes;
    },
  };
}

function keepHostAlive({ child }: GitProcess, keep: boolean): void {
  for (const handle of [child, ...child.stdio.filter((pipe) => pipe instanceof Socket)]) {
    if (keep) handle.ref();
    else handle.unref();
  }
}

/**
 * A git command that answers one request after another, since starting a process costs more than a
 * small commit does. It keeps the host alive only while it owes a reply, and ends when the host does.
 */
export class BatchProcess {
  readonly #context: GitContext;
  readonly #args: string[];
  readonly #settings: Setting[];
  #open: { git: GitProcess; reply: Reply } | undefined;

  constructor(context: GitContext, args: string[], settings: Setting[]) {
    this.#context = context;
    this.#args = args;
    this.#settings = settings;
  }

  /** Starts git, if it is not running, so that it is ready by the time of the first request. */
  start(): { git: GitProcess; reply: Reply } {
    const child = this.#open?.git.child;
    if (this.#open && child?.exitCode === null && child.signalCode === null) return this.#open;
    const git = startGit(this.#context, this.#args, { settings: this.#settings });
    keepHostAlive(git, false);
    return (this.#open = { git, reply: replyOf(git, this.#args) });
  }

  /** The caller must wait for one answer before asking again. */
  async request<T>(text: string, read: (reply: Reply) => Promise<T>): Promise<T> {
    const { git, reply } = this.start();
    keepHostAlive(git, true);
    try {
      git.child.stdin.write(text);
      return await read(reply);
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      keepHostAlive(git, false);
    }
  }

  async close(): Promise<void> {
    const git = this.#open?.git;
    if (!git) return;
    this.#open = undefined;
    keepHostAlive(git, true);
    git.child.stdin.end();
    git.child.stdout.destroy();
    await git.ended;
  }
}
