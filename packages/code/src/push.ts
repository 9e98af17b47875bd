// Pushes a repository to a remote, never with force. No sync loads this entry point.
import { resolve } from "node:path";
import { redact } from "@x/git";
import { IDENTITY } from "./copy.js";
import { linesOf, runIn, tryIn } from "./git.js";
import { parseRefs, readRefs } from "./refs.js";
import { reaching, remoteFailure, type Remote } from "./remote.js";

/** A server runs its hooks for each ref, and a command line has its limit. */
const REFS_PER_PUSH = 200;
const PUSH = [
  "push",
  "--porcelain",
  "--no-verify",
  "--no-follow-tags",
  "--no-signed",
  "--recurse-submodules=no",
];
const REMOTE_TIP = "refs/remote-tip";

export interface Listing {
  /** Hashes by ref name. */
  refs: Map<string, string>;
  /** The default branch, as a whole ref name. Undefined if it has no commit. */
  head: string | undefined;
}

/** `@x/code` keeps names in Latin-1, one letter for each byte. A command line takes them as text. */
function asText(refs: Map<string, string>): Map<string, string> {
  const listed = [...refs].filter(([name]) => name.startsWith("refs/"));
  return new Map(listed.map(([name, hash]) => [Buffer.from(name, "latin1").toString(), hash]));
}

export async function listOwn(path: string): Promise<Listing> {
  const refs = asText(await readRefs(resolve(path)));
  const head = (await runIn(resolve(path), ["symbolic-ref", "HEAD"])).trim();
  return { refs, head: refs.has(head) ? head : undefined };
}

/** `path` is any repository, for git to run in. Undefined if the remote has no repository at that address. */
export async function listRemote(
  path: string,
  remote: Remote,
  signal?: AbortSignal,
): Promise<Listing | undefined> {
  const args = ["ls-remote", "--symref", "--", remote.url];
  const { ok, stdout, stderr } = await tryIn(resolve(path), args, reaching(remote, 0, signal));
  signal?.throwIfAborted();
  const failure = ok ? undefined : remoteFailure(remote, stderr);
  if (failure?.code === "ERR_NO_REPOSITORY") return undefined;
  if (failure) throw failure;
  const refs = asText(parseRefs(stdout));
  const head = Buffer.from(/^ref: (\S+)\tHEAD$/m.exec(stdout)?.[1] ?? "", "latin1").toString();
  return { refs, head: refs.has(head) ? head : undefined };
}

/** Sets each ref of the remote to its commit. Gives the remote's words for each one that it refused, by name. */
export async function pushRefs(
  path: string,
  remote: Remote,
  refs: readonly (readonly [name: string, hash: string])[],
  signal?: AbortSignal,
): Promise<Map<string, string>> {
  const refused = new Map<string, string>();
  for (let from = 0; from < refs.length; from += REFS_PER_PUSH) {
    const specs = refs.slice(from, from + REFS_PER_PUSH).map(([name, hash]) => `${hash}:${name}`);
    const options = { ...reaching(remote, 0, signal), encoding: "utf8" } as const;
    const { ok, stdout, stderr } = await tryIn(resolve(path), [...PUSH, "--", remote.url, ...specs], options);
    signal?.throwIfAborted();
    const rejections = [...stdout.matchAll(/^!\t\w+:(\S+)\t(.*)/gm)];
    if (!ok && rejections.length === 0) throw remoteFailure(remote, stderr, "push to");
    const said = linesOf(redact(stderr, remote.secrets ?? [])).flatMap(
      (line) => /^remote: *(\S.*)/.exec(line)?.[1]?.trim() ?? [],
    );
    for (const [, name = "", reason = ""] of rejections)
      refused.set(name, [reason, ...said.slice(0, 3)].join(" ").slice(0, 400));
  }
  return refused;
}

export interface Comparison {
  /** The remote's branch has all commits of ours. */
  hasOurs: boolean;
  /** How many commits it has that ours lacks. */
  ahead: number;
  /** Whether the two have any commit in common. */
  isRelated: boolean;
  /** The paths of our files that it lacks. */
  lacks: string[];
}

/** Fetches a branch of the remote, and compares it with our default branch, or with the ref `ours`. */
export async function compareBranch(
  path: string,
  remote: Remote,
  ref: string,
  signal?: AbortSignal,
  ours = "HEAD",
): Promise<Comparison> {
  const dir = resolve(path);
  const args = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--",
    remote.url,
    `+${ref}:${REMOTE_TIP}`,
  ];
  const { ok, stderr } = await tryIn(dir, args, reaching(remote, 2, signal));
  signal?.throwIfAborted();
  if (!ok) throw remoteFailure(remote, stderr);
  const counts = await runIn(dir, ["rev-list", "--count", "--left-right", `${ours}...${REMOTE_TIP}`]);
  const [behind, ahead = 0] = counts.trim().split("\t").map(Number);
  const deleted = await runIn(dir, [
    "diff-tree",
    "-r",
    "-z",
    "-M",
    "--name-only",
    "--diff-filter=D",
    ours,
    REMOTE_TIP,
  ]);
  return {
    hasOurs: behind === 0,
    ahead,
    isRelated: (await tryIn(dir, ["merge-base", ours, REMOTE_TIP])).ok,
    lacks: Buffer.from(deleted, "latin1").toString().split("\0").filter(Boolean),
  };
}

/** Our refs that the remote lacks, each with our hash and theirs. A branch that has gone on from ours is not among them. */
export async function lackingRefs(
  path: string,
  remote: Remote,
  signal?: AbortSignal,
): Promise<{ name: string; hash: string; theirs: string | undefined }[]> {
  const [own, listed] = [await listOwn(path), await listRemote(path, remote, signal)];
  const lacking = [];
  for (const [name, hash] of own.refs) {
    const theirs = listed?.refs.get(name);
    if (theirs === hash || name === REMOTE_TIP) continue;
    const isBranch = theirs !== undefined && name.startsWith("refs/heads/");
    if (!isBranch || !(await compareBranch(path, remote, name, signal, name)).hasOurs)
      lacking.push({ name, hash, theirs });
  }
  return lacking;
}

/** Makes a commit with the files of our default branch, on top of that and of the branch that was last compared. */
export async function joinHistories(path: string, message: string): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", "-p", "HEAD", "-p", REMOTE_TIP, "HEAD^{tree}"];
  // This commit is the newest, and a forge dates a wiki's pages by that.
  const env = { ...IDENTITY, GIT_AUTHOR_DATE: undefined, GIT_COMMITTER_DATE: undefined };
  return (await runIn(resolve(path), args, { input: message, env })).trim();
}
