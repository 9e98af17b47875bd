// Remembers whether the project was public when the mirror was pushed. A remote that was chosen for a public
// project is probably public itself, so pushes stop when the project turns private.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "@x/mirror";
import { loose, MANIFEST_FILE, readIntactJson, STATE_DIRECTORY, type Manifest } from "@x/mirror/read";
import type { Repository } from "@x/push-daemon";
import { parseIfIntact } from "./bundle.js";
import type { History } from "./history.js";
import type { Mirror } from "./mirror.js";
import { outboxHeads } from "./outbox.js";
import type { Tip } from "./tip.js";

/** Outside the history, so that beginning a new one does not start the pushes again. */
const RECORD_FILE = `${STATE_DIRECTORY}/pushed.json`;

export type Visibility = "public" | "private";

export interface PushRecord {
  /** The project's visibility at the latest push. */
  visibility: Visibility | "unknown";
  /** It has been private since, and the user has not yet said that the remote may have that. */
  stopped: boolean;
}

/** What a forge's JSON for a project, or for a review with its base repository, says. */
function visibilityIn(file: unknown): Visibility | undefined {
  const value = loose.record(file);
  const { visibility, private: isPrivate } = { ...value, ...loose.record(loose.record(value.base).repo) };
  if (isPrivate === true) return "private";
  if (typeof visibility === "string") return visibility === "public" ? "public" : "private";
  return isPrivate === false ? "public" : undefined;
}

/** A project that was read without a login is public, at least on its own network. */
function notedVisibility({ forge }: Mirror, manifest: Manifest): Visibility | undefined {
  return (
    manifest.visibility ??
    (manifest.authenticated === false || forge.isPublic(manifest) ? "public" : undefined)
  );
}

/** The project's visibility as of the latest sync, if the mirror shows it. */
export function currentVisibility(mirror: Mirror): Visibility | undefined {
  const [projectFile] = mirror.layout.projectFiles;
  return (
    notedVisibility(mirror, mirror.manifest) ??
    (projectFile === undefined ? undefined : visibilityIn(readIntactJson(join(mirror.dir, projectFile))))
  );
}

async function readCommitted(repo: Repository, commit: string, path: string): Promise<unknown> {
  return parseIfIntact(
    Buffer.from(await repo.git(["cat-file", "blob", `${commit}:${path}`]).catch(() => "")),
  );
}

async function visibilityAt(
  repo: Repository,
  mirror: Mirror,
  commit: string,
): Promise<Visibility | undefined> {
  const read = (path: string): Promise<unknown> => readCommitted(repo, commit, path);
  const manifest = await read(MANIFEST_FILE);
  const noted = manifest === undefined ? undefined : notedVisibility(mirror, manifest as Manifest);
  if (noted) return noted;
  // Earlier versions noted no visibility, but the forge's own files may show it.
  const { projectFiles, kinds } = mirror.layout;
  const paths = [...projectFiles];
  for (const { directory, files } of kinds.filter(({ isReview }) => isReview)) {
    const listed = await repo.git(["ls-tree", "--name-only", commit, `${directory}/`]).catch(() => "");
    paths.push(...listed.split("\n", 1).map((bundle) => `${bundle}/${files[0]}`));
  }
  return (await Promise.all(paths.map(read))).map(visibilityIn).find(Boolean);
}

/** For a history that an earlier version pushed, or that was restored from a remote: its commits have to tell. */
async function reconstruct(mirror: Mirror, history: History, tip: Tip): Promise<PushRecord | undefined> {
  const pushed = outboxHeads(mirror.dir);
  if (pushed.length === 0 && existsSync(join(mirror.dir, ".git"))) pushed.push(tip.head);
  if (pushed.length === 0) return undefined;
  const repo = await history.open();
  const manifests = await Promise.all(pushed.map((commit) => readCommitted(repo, commit, MANIFEST_FILE)));
  // Earlier versions went on pushing when a project turned private, so with them the first commit counts too.
  if (!manifests.some((manifest) => loose.record(manifest).visibility))
    pushed.push(...(await repo.git(["rev-list", "--max-parents=0", tip.head, "--"])).trim().split("\n"));
  const found = await Promise.all(pushed.map((commit) => visibilityAt(repo, mirror, commit)));
  const visibility = found.includes("public") ? "public" : found.includes("private") ? "private" : "unknown";
  return { visibility, stopped: false };
}

/** Gives undefined if the mirror has never been pushed. `tip` is the history's newest commit before this publish. */
export async function readPushRecord(
  mirror: Mirror,
  history: History,
  tip: Tip | undefined,
): Promise<PushRecord | undefined> {
  const { visibility, stopped } = loose.record(readIntactJson(join(mirror.dir, RECORD_FILE)));
  if (visibility === "public" || visibility === "private" || visibility === "unknown")
    return { visibility, stopped: stopped === true };
  return tip && reconstruct(mirror, history, tip);
}

export async function savePushRecord(store: Store, record: PushRecord | undefined): Promise<void> {
  if (record) await store.put(RECORD_FILE, record);
}
