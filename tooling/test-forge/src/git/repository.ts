import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { devNull } from "node:os";
import type { ForgeClock } from "../clock.js";

export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

/** Each file's content, by path. Null deletes it. */
export type Files = Record<string, string | null>;

/** A real bare repository, which a test fills without a working tree. */
export class GitRepository {
  readonly dir: string;
  /** The contents of its LFS files, by SHA-256. */
  readonly lfs = new Map<string, string>();
  readonly #clock: Pick<ForgeClock, "now">;

  constructor(dir: string, clock: Pick<ForgeClock, "now"> = Date) {
    this.dir = dir;
    this.#clock = clock;
    execFileSync("git", ["init", "--quiet", "--bare", "--template=", "--initial-branch=main", dir], {
      env: GIT_ENV,
    });
  }

  git(args: string[], input = ""): string {
    const options = { env: GIT_ENV, input, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 } as const;
    return execFileSync("git", ["--git-dir", this.dir, ...args], options).trimEnd();
  }

  /** Makes a commit that no ref leads to, with the files of its first parent and these changes. */
  commit(
    parents: string | string[],
    files: Files,
    message = `Change ${Object.keys(files).join(", ")}`,
  ): string {
    const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
    const lines = [
      "commit refs/new\nmark :1",
      `committer Sample <sample@example.com> ${Math.floor(this.#clock.now() / 1000)} +0000`,
      data(message),
      ...[parents].flat().map((parent, at) => `${at === 0 ? "from" : "merge"} ${parent}`),
      ...Object.entries(files).map(([path, text]) =>
        text === null
          ? `D ${JSON.stringify(path)}`
          : `M 100644 inline ${JSON.stringify(path)}\n${data(text)}`,
      ),
      "\nget-mark :1\nreset refs/new\n",
    ];
    return this.git(["fast-import", "--quiet"], lines.join("\n"));
  }

  /** Adds a commit to a branch, which it makes if need be. */
  add(branch: string, files: Files): string {
    const tip = this.git(["for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`]);
    return this.setRef(`refs/heads/${branch}`, this.commit(tip || [], files));
  }

  setRef(name: string, hash: string): string {
    this.git(["update-ref", name, hash]);
    return hash;
  }

  deleteRef(name: string): void {
    this.git(["update-ref", "-d", name]);
  }

  /** Throws away every commit that no ref leads to. */
  prune(): void {
    this.git(["gc", "--quiet", "--prune=now"]);
  }

  /** Stores an LFS file, and gives the pointer to commit in its place. */
  lfsPointer(content: string): string {
    const oid = createHash("sha256").update(content).digest("hex");
    this.lfs.set(oid, content);
    return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${Buffer.byteLength(content)}\n`;
  }
}
