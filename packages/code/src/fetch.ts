// Fetches commits by their hashes. Git is never told to move a ref, so no fetch can lose a tip.
import { asInput, tryIn } from "./git.js";
import { reaching, remoteFailure, type Remote } from "./remote.js";

const FETCH = [
  "fetch",
  "--quiet",
  "--no-tags",
  "--no-write-fetch-head",
  "--no-recurse-submodules",
  "--stdin",
];
const NOT_GIVEN = /(?:not our ref|unadvertised object|couldn't find remote ref) ([\da-f]{40,64})/;

/**
 * Gives the hashes that the remote refused, and those that were not asked for after `mostRefusals` of them. One refusal
 * fails a whole fetch, so each costs another.
 */
export async function fetchHashes(
  dir: string,
  remote: Remote,
  hashes: readonly string[],
  { mostRefusals, signal }: { mostRefusals: number; signal?: AbortSignal | undefined },
): Promise<{ refused: string[]; left: string[] }> {
  const [wanted, refused] = [new Set(hashes), new Array<string>()];
  while (wanted.size > 0 && refused.length < mostRefusals) {
    const { ok, stderr } = await tryIn(dir, [...FETCH, "--", remote.url], {
      ...reaching(remote, 2, signal),
      input: asInput(wanted),
    });
    signal?.throwIfAborted();
    if (ok) return { refused, left: [] };
    const [, hash = ""] = NOT_GIVEN.exec(stderr) ?? [];
    if (!wanted.delete(hash)) throw remoteFailure(remote, stderr);
    refused.push(hash);
  }
  return { refused, left: [...wanted] };
}
