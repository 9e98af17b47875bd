// Stores the state of a mirror's remotes, as `@x/format` defines it. They share one, since they share one history.
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  CLEARANCE_FILE,
  exposureOf,
  loose,
  MANIFEST_FILE,
  readPushClearance,
  visibilityIn,
  type Clearance,
  type Manifest,
  type Visibility,
} from "@x/format";
import type { Store } from "@x/mirror";
import type { Repository } from "@x/push-daemon";
import { parseIfIntact } from "./bundle.js";
import type { History } from "./history.js";
import type { Mirror } from "./mirror.js";
import { outboxHeads } from "./outbox.js";
import type { Tip } from "./tip.js";

async function readCommitted(repo: Repository, commit: string, path: string): Promise<unknown> {
  return parseIfIntact(
    Buffer.from(await repo.git(["cat-file", "blob", `${commit}:${path}`]).catch(() => "")),
  );
}

async function visibilityAt(
  repo: Repository,
  { forge, layout }: Mirror,
  commit: string,
): Promise<Visibility> {
  const read = (path: string): Promise<unknown> => readCommitted(repo, commit, path);
  const manifest = loose.record(await read(MANIFEST_FILE)) as unknown as Manifest;
  const [project] = await Promise.all(layout.projectFiles.map(read));
  const isAnonymous = "identity" in manifest && forge.isPublic(manifest);
  const { visibility } = exposureOf(manifest, project, isAnonymous ? false : manifest.authenticated);
  if (visibility !== "unknown") return visibility;
  // Earlier versions noted no visibility, but a review's base repository shows it.
  const paths = [];
  for (const { directory, files } of layout.kinds.filter(({ isReview }) => isReview)) {
    const listed = await repo.git(["ls-tree", "--name-only", commit, `${directory}/`]).catch(() => "");
    paths.push(...listed.split("\n", 1).map((bundle) => `${bundle}/${files[0]}`));
  }
  return (await Promise.all(paths.map(read))).map(visibilityIn).find(Boolean) ?? "unknown";
}

/** For a history that an earlier version pushed, or that was restored from a remote: its commits have to tell. */
async function reconstruct(mirror: Mirror, history: History, tip: Tip): Promise<Clearance | undefined> {
  const pushed = outboxHeads(mirror.dir);
  if (pushed.length === 0 && existsSync(join(mirror.dir, ".git"))) pushed.push(tip.head);
  if (pushed.length === 0) return undefined;
  const repo = await history.open();
  const manifests = await Promise.all(pushed.map((commit) => readCommitted(repo, commit, MANIFEST_FILE)));
  // Earlier versions went on pushing when a project turned private, so with them the first commit counts too.
  if (!manifests.some((manifest) => loose.record(manifest).visibility))
    pushed.push(...(await repo.git(["rev-list", "--max-parents=0", tip.head, "--"])).trim().split("\n"));
  const found = await Promise.all(pushed.map((commit) => visibilityAt(repo, mirror, commit)));
  const widest = (["public", "partly-public", "private"] as const).find((each) => found.includes(each));
  return { visibility: widest ?? "unknown", stopped: false };
}

/** Gives undefined if the mirror has never been pushed. `tip` is the history's newest commit before this publish. */
export async function readClearance(
  mirror: Mirror,
  history: History,
  tip: Tip | undefined,
): Promise<Clearance | undefined> {
  return readPushClearance(mirror.dir) ?? (tip && reconstruct(mirror, history, tip));
}

export async function saveClearance(store: Store, clearance: Clearance | undefined): Promise<void> {
  if (clearance) await store.put(CLEARANCE_FILE, clearance);
}
