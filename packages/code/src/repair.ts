// Finds damage in a repository, and saves what it can of one that has some.
import { constants, cpSync, existsSync, renameSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Clone } from "./clone.js";
import { asInput, borrowingFrom, linesOf, tryIn } from "./git.js";
import type { UpdateOptions } from "./options.js";
import { formerName, OWN, readRefs, timeInName, writeRefs, type Refs } from "./refs.js";

/** Old histories have such faults of form, as in a time zone. The forge has them too, so they are no damage. */
const HARMLESS = /^(notice|warning)\b|^error in \w+ [\da-f]+: \w+: /;

/** What `git fsck` finds missing or corrupt, in its own words. Empty if the repository is whole. */
export async function checkRepository(
  path: string,
  options: { signal?: AbortSignal | undefined } = {},
): Promise<string[]> {
  const { ok, stdout, stderr } = await tryIn(
    resolve(path),
    ["fsck", "--no-dangling", "--no-progress"],
    options,
  );
  options.signal?.throwIfAborted();
  // Git's long messages are cut at their start, which leaves a line of one ellipsis.
  return ok ? [] : linesOf(`${stderr}\n${stdout}`).filter((line) => line !== "…" && !HARMLESS.test(line));
}

export async function isDamaged(dir: string, signal: AbortSignal | undefined): Promise<boolean> {
  return (await checkRepository(dir, { signal })).length > 0;
}

/** Git reads from the clone what both have, so damage matters only in objects that the remote no longer has. */
async function copyTips(
  dir: string,
  clone: Clone,
  tips: readonly string[],
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const { ok } = await tryIn(
    clone.path,
    ["pack-objects", "--quiet", "--revs", join(clone.path, "objects/pack/pack")],
    {
      env: borrowingFrom(dir),
      input: asInput([...tips, "--not", ...clone.refs.values()]),
      signal,
    },
  );
  signal?.throwIfAborted();
  return ok;
}

/**
 * Copies into a new clone the tips that only the damaged repository has, as far as they can be read, and its LFS files.
 * It then gets another name. It is never deleted, since a person may get more out of it.
 */
export async function replaceDamaged(
  dir: string,
  clone: Clone,
  options: UpdateOptions,
): Promise<{ kept: string[]; damagedCopy: string }> {
  const { nowMs = Date.now(), signal } = options;
  const stored = await readRefs(dir).catch((): Refs => new Map());
  const own = [...stored].filter(([name, hash]) => clone.refs.get(name) !== hash);
  const hasAll =
    own.length === 0 ||
    (await copyTips(
      dir,
      clone,
      own.map(([, hash]) => hash),
      signal,
    ));
  const saved: [string, string][] = [];
  for (const [name, hash] of own) {
    if (hasAll || (await copyTips(dir, clone, [hash], signal)))
      saved.push([name.startsWith(OWN) ? name : formerName(name, hash, nowMs), hash]);
  }
  await writeRefs(clone.path, saved);
  if (existsSync(join(dir, "lfs")))
    cpSync(join(dir, "lfs"), join(clone.path, "lfs"), { recursive: true, mode: constants.COPYFILE_FICLONE });
  const damagedCopy = `${dir}.damaged-${timeInName(nowMs)}`;
  renameSync(dir, damagedCopy);
  return { kept: saved.map(([name]) => name), damagedCopy };
}
