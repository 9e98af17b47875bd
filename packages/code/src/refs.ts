// The refs of a repository, and the names under which former tips are kept. Names are in Latin-1, one letter for each byte.
import { resolve } from "node:path";
import { FULL_HASH, linesOf, read, runIn, tryIn } from "./git.js";

/** Hashes by ref name. */
export type Refs = Map<string, string>;

export const BRANCH_OR_TAG = /^refs\/(heads|tags)\//;
export const OWN = "refs/forge-sync/";
const FORMER = `${OWN}former/`;
/** What `git check-ref-format` forbids. A remote can list anything, and one such name would fail every update. */
const MALFORMED = /[^!-~\x80-\xff]|[~^:?*[\\]|\.\.|@\{|\/[./]|\.lock(\/|$)|[./]$/;
const LIST = ["for-each-ref", "--format=%(objectname)\t%(refname)"];
/** Each loose ref is a file, so many are packed into one. */
const MOST_LOOSE = 100;

export interface FormerTip {
  /** The branch, tag or review head that it was the tip of. */
  ref: string;
  hash: string;
  /** When an update found it gone. */
  at: string;
  /** The ref that keeps it. */
  keptAs: string;
}

export function parseRefs(listing: string): Refs {
  const pairs = linesOf(listing).map((line) => line.split("\t"));
  return new Map(
    pairs.flatMap(([hash = "", name = ""]) =>
      FULL_HASH.test(hash) && !MALFORMED.test(name) ? [[name, hash]] : [],
    ),
  );
}

export async function readRefs(dir: string): Promise<Refs> {
  return parseRefs(await runIn(dir, LIST, { encoding: "latin1" }));
}

export function timeInName(ms: number): string {
  return new Date(ms).toISOString().replace(/[-:]|\.\d+/g, "");
}

/** The name is the whole record, so that it is written with the ref and goes wherever the ref is copied. */
export function formerName(ref: string, hash: string, nowMs: number): string {
  return `${FORMER}${timeInName(nowMs)}-${hash.slice(0, 12)}/${ref.slice("refs/".length)}`;
}

function formerTipsIn(refs: Refs): FormerTip[] {
  return [...refs].flatMap(([keptAs, hash]) => {
    const [, time, name] = /^refs\/forge-sync\/former\/(\d{8}T\d{6}Z)-\w+\/(.+)$/.exec(keptAs) ?? [];
    const at = time?.replace(/(....)(..)(.....)(..)/, "$1-$2-$3:$4:");
    return at && name ? { ref: `refs/${name}`, hash, at, keptAs } : [];
  });
}

/** The tips that were force-pushed away, moved or deleted, oldest first: all, or those of one ref. */
export function formerTips(path: string, ref?: string): FormerTip[] {
  const pattern = ref === undefined ? FORMER : `${FORMER}*/${ref.slice("refs/".length)}`;
  const listing = read(resolve(path), [...LIST, pattern], { encoding: "latin1" });
  const decode = (name: string): string => Buffer.from(name, "latin1").toString();
  return formerTipsIn(parseRefs(listing)).map((tip) => ({
    ...tip,
    ref: decode(tip.ref),
    keptAs: decode(tip.keptAs),
  }));
}

/** Sets or, for undefined, deletes refs in one transaction. */
export async function writeRefs(
  dir: string,
  changes: readonly (readonly [string, string | undefined])[],
): Promise<void> {
  if (changes.length === 0) return;
  const commands = changes.map(([name, hash]) =>
    hash ? `update ${name}\0${hash}\0\0` : `delete ${name}\0\0`,
  );
  await runIn(dir, ["update-ref", "--no-deref", "--stdin", "-z"], {
    input: commands.join(""),
    encoding: "latin1",
  });
  if (changes.length > MOST_LOOSE) await runIn(dir, ["pack-refs", "--all"]);
}

async function isFastForward(
  dir: string,
  name: string,
  from: string,
  to: string | undefined,
): Promise<boolean> {
  if (to === undefined || name.startsWith("refs/tags/")) return false;
  return (await tryIn(dir, ["merge-base", "--is-ancestor", from, to])).ok;
}

/**
 * Moves refs whose new tips are stored already, and gives the tips that it kept. Those are written first, so that a
 * kill at any moment loses none.
 */
export async function moveRefs(
  dir: string,
  current: Refs,
  changes: ReadonlyMap<string, string | undefined>,
  nowMs: number,
): Promise<string[]> {
  // A run that was killed may have kept a tip, and not got to moving its ref.
  const lastKept = new Map(formerTipsIn(current).map(({ ref, hash }) => [ref, hash]));
  const kept: [string, string][] = [];
  for (const [name, to] of changes) {
    const from = current.get(name);
    if (from !== undefined && lastKept.get(name) !== from && !(await isFastForward(dir, name, from, to)))
      kept.push([formerName(name, from, nowMs), from]);
  }
  await writeRefs(dir, kept);
  // A branch "a" has to be gone before "a/b" can be made.
  await writeRefs(
    dir,
    [...changes].filter(([, hash]) => hash === undefined),
  );
  await writeRefs(
    dir,
    [...changes].filter(([, hash]) => hash !== undefined),
  );
  return kept.map(([name]) => name);
}
