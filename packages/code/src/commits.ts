// Keeps the commits that a review names, and that no ref of the remote leads to.
import { resolve } from "node:path";
import { fetchHashes } from "./fetch.js";
import { asInput, FULL_HASH, linesOf, runIn } from "./git.js";
import { moveRefs, OWN, readRefs, writeRefs } from "./refs.js";
import type { Remote } from "./remote.js";
import { writing } from "./writing.js";

const HASHES_PER_FETCH = 500;
/** Each refusal costs a request, and an old project has thousands. The others wait for the next call. */
const MOST_REFUSALS = 100;

export interface KeepOptions {
  /** Refs that the remote does not list, with the commit that each is to name. */
  refs?: ReadonlyMap<string, string>;
  /** Whether to ask the remote for a commit that is not stored. Default: always. */
  mayAsk?: (hash: string) => boolean;
  /** Told of each commit that the remote no longer has. */
  onRefusal?: (hash: string) => void;
  nowMs?: number;
  signal?: AbortSignal | undefined;
}

async function missingOf(dir: string, hashes: readonly string[]): Promise<string[]> {
  const types = linesOf(
    await runIn(dir, ["cat-file", "--batch-check=%(objecttype)"], { input: asInput(hashes) }),
  );
  return hashes.filter((_, at) => types[at] !== "commit");
}

/** Fetches the commits that are not stored, and gives each a ref unless one leads to it. Gives those that it lacks. */
export async function keepCommits(
  path: string,
  remote: Remote,
  commits: Iterable<string>,
  options: KeepOptions = {},
): Promise<string[]> {
  const { refs = new Map<string, string>(), mayAsk = () => true, nowMs = Date.now(), signal } = options;
  const dir = resolve(path);
  // A hash comes from a forge's answer, and anything else could be an option or a refspec.
  const hashes = [...new Set([...refs.values(), ...commits])].filter((hash) => FULL_HASH.test(hash));
  if (hashes.length === 0) return [];
  return writing(dir, async () => {
    const wanted = (await missingOf(dir, hashes)).filter(mayAsk);
    let failure: Error | undefined;
    for (
      let from = 0, spare = MOST_REFUSALS;
      from < wanted.length && spare > 0 && !failure;
      from += HASHES_PER_FETCH
    ) {
      const batch = wanted.slice(from, from + HASHES_PER_FETCH);
      const answer = await fetchHashes(dir, remote, batch, { mostRefusals: spare, signal }).catch(
        (error: unknown) => void (failure = error as Error),
      );
      for (const hash of answer?.refused ?? []) options.onRefusal?.(hash);
      spare -= answer?.refused.length ?? 0;
    }

    // What did arrive gets its refs also after a failure, or git would in time throw it away.
    const lacking = new Set(await missingOf(dir, hashes));
    const stored = new Set(hashes.filter((hash) => !lacking.has(hash)));
    const current = await readRefs(dir);
    await moveRefs(
      dir,
      current,
      new Map([...refs].filter(([name, hash]) => stored.has(hash) && current.get(name) !== hash)),
      nowMs,
    );
    const unreached = linesOf(
      await runIn(dir, ["rev-list", "--stdin", "--not", "--all"], { input: asInput(stored) }),
    );
    await writeRefs(
      dir,
      unreached.filter((hash) => stored.has(hash)).map((hash) => [`${OWN}commits/${hash}`, hash]),
    );
    if (failure) throw failure;
    return [...lacking];
  });
}
