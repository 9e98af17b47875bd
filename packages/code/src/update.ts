// Brings a bare repository in line with its remote: list, compare, fetch, keep the old tips, and move the refs.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { cloneBeside, moveInto } from "./clone.js";
import { CodeError } from "./errors.js";
import { fetchHashes } from "./fetch.js";
import { runIn, tryIn } from "./git.js";
import type { UpdateOptions } from "./options.js";
import { BRANCH_OR_TAG, moveRefs, parseRefs, readRefs, type Refs } from "./refs.js";
import { reaching, remoteFailure, type Remote } from "./remote.js";
import { isDamaged, replaceDamaged } from "./repair.js";
import { wasInterrupted, writing } from "./writing.js";

/** A tip can go between the listing and the fetch. More than a few mean that something else is wrong. */
const MOST_REFUSALS = 20;

export interface Update {
  /** False if the remote has no refs, and nothing is stored. */
  exists: boolean;
  changed: boolean;
  /** The names of the refs that the remote listed, and that are mirrored. */
  listed: ReadonlySet<string>;
  /** The refs under which this update kept former tips. */
  kept: string[];
  /** Where a repository that was found damaged is now. */
  damagedCopy?: string | undefined;
}

function isMirrored(name: string, reviewRefs: string | undefined): boolean {
  if (BRANCH_OR_TAG.test(name)) return true;
  const [start, end = ""] = reviewRefs?.split("*") ?? [];
  return !!start && name.startsWith(start) && name.endsWith(end);
}

async function list(
  dir: string,
  remote: Remote,
  options: UpdateOptions,
): Promise<{ refs: Refs; head: string | undefined }> {
  const { ok, stdout, stderr } = await tryIn(
    dir,
    ["ls-remote", "--symref", "--", remote.url],
    reaching(remote, 0, options.signal),
  );
  options.signal?.throwIfAborted();
  if (!ok) throw remoteFailure(remote, stderr);
  const refs = new Map([...parseRefs(stdout)].filter(([name]) => isMirrored(name, options.reviewRefs)));
  const [, head] = /^ref: (\S+)\tHEAD$/m.exec(stdout) ?? [];
  return { refs, head: head !== undefined && refs.has(head) ? head : undefined };
}

/** By ref: its new tip, or undefined if it is to go. */
function changesBetween(stored: Refs, listed: Refs): Map<string, string | undefined> {
  const changes = new Map<string, string | undefined>(
    [...listed].filter(([name, hash]) => stored.get(name) !== hash),
  );
  for (const name of stored.keys())
    if (BRANCH_OR_TAG.test(name) && !listed.has(name)) changes.set(name, undefined);
  return changes;
}

async function maintain(dir: string, signal: AbortSignal | undefined): Promise<void> {
  // Neither is needed for a true copy, so a failure is left for the next update. The graph makes merge bases quick to find.
  await tryIn(dir, ["gc", "--auto", "--quiet"], { signal });
  await tryIn(dir, ["commit-graph", "write", "--reachable", "--split"], { signal });
  signal?.throwIfAborted();
}

async function follow(dir: string, remote: Remote, options: UpdateOptions): Promise<Update> {
  const { nowMs = Date.now(), signal } = options;
  const [{ refs, head }, stored] = await Promise.all([list(dir, remote, options), readRefs(dir)]);
  if (refs.size === 0) throw new CodeError("ERR_REMOTE", `${remote.url} lists no branch or tag any more.`);
  const changes = changesBetween(stored, refs);
  const hasOtherHead = head !== undefined && readFileSync(join(dir, "HEAD"), "latin1") !== `ref: ${head}\n`;
  const update = { exists: true, listed: new Set(refs.keys()) };
  if (changes.size === 0 && !hasOtherHead && !wasInterrupted(dir))
    return { ...update, changed: false, kept: [] };

  await options.beforeChange?.();
  return writing(dir, async () => {
    const tips = [...changes.values()].flatMap((hash) => hash ?? []);
    const { refused, left } = await fetchHashes(dir, remote, tips, { mostRefusals: MOST_REFUSALS, signal });
    const lacking = new Set([...refused, ...left]);
    const possible = new Map([...changes].filter(([, hash]) => !lacking.has(hash ?? "")));
    const kept = await moveRefs(dir, stored, possible, nowMs);
    if (hasOtherHead) await runIn(dir, ["symbolic-ref", "HEAD", Buffer.from(head, "latin1").toString()]);
    if (refused[0])
      throw new CodeError("ERR_REMOTE", `${remote.url} lists ${refused[0]}, but does not give it.`);
    await maintain(dir, signal);
    return { ...update, changed: true, kept };
  });
}

/** Makes or updates the bare repository at `path`. Nothing else may write to it meanwhile. */
export async function updateRepository(
  path: string,
  remote: Remote,
  options: UpdateOptions = {},
): Promise<Update> {
  const dir = resolve(path);
  const exists = existsSync(dir);
  if (exists && !(options.repair && (await isDamaged(dir, options.signal))))
    return follow(dir, remote, options);
  const clone = await cloneBeside(dir, remote, options);
  if (!clone && exists) throw new CodeError("ERR_REMOTE", `${remote.url} lists no branch or tag any more.`);
  if (!clone) return { exists: false, changed: false, listed: new Set(), kept: [] };
  await options.beforeChange?.();
  const rescue = exists ? await replaceDamaged(dir, clone, options) : { kept: [] };
  moveInto(dir, clone);
  return { exists: true, changed: true, listed: new Set(clone.refs.keys()), ...rescue };
}
