// Git holds only a pointer for each LFS file. This finds the pointers, and says where git-lfs keeps their files.
import { resolve } from "node:path";
import { asInput, linesOf, runIn, tryIn } from "./git.js";
import { readRefs } from "./refs.js";

const POINTER =
  /^version https:\/\/(?:git-lfs\.github\.com|hawser\.github\.com)\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:([\da-f]{64})\r?\nsize (\d{1,15})\r?$/m;
const SMALL_BLOBS = [
  "--objects",
  "--no-object-names",
  "--filter=combine:blob:limit=1024+object:type=blob",
  "--filter-provided-objects",
];
const BLOBS_PER_READ = 20_000;

export interface LfsScan {
  /** The tips whose whole history was read. */
  tips: string[];
  /** The size of each file, by its SHA-256. */
  files: Record<string, number>;
}

/** Within the repository. git-lfs keeps a file there too, so `git lfs push --all` finds it. */
export function lfsPath(sha256: string): string {
  return `lfs/objects/${sha256.slice(0, 2)}/${sha256.slice(2, 4)}/${sha256}`;
}

/** The LFS files of every ref, former tips included. With an earlier result, it reads only what has come since. */
export async function scanLfs(
  path: string,
  earlier: LfsScan = { tips: [], files: {} },
  signal?: AbortSignal,
): Promise<LfsScan> {
  const dir = resolve(path);
  const [tips, known] = [[...new Set((await readRefs(dir)).values())], new Set(earlier.tips)];
  if (tips.every((tip) => known.has(tip))) return earlier;
  const input = asInput([...tips.filter((tip) => !known.has(tip)), ...earlier.tips.map((tip) => `^${tip}`)]);
  const blobs = linesOf(
    await runIn(dir, ["rev-list", "--ignore-missing", ...SMALL_BLOBS, "--stdin"], { input, signal }),
  );
  const files = { ...earlier.files };
  for (let from = 0; from < blobs.length; from += BLOBS_PER_READ) {
    const batch = asInput(blobs.slice(from, from + BLOBS_PER_READ));
    const output = await runIn(dir, ["cat-file", "--batch=%(objectsize)"], {
      input: batch,
      encoding: "latin1",
      signal,
    });
    for (let at = 0; at < output.length;) {
      const start = output.indexOf("\n", at) + 1;
      const end = start + (Number(output.slice(at, start)) || 0);
      // A text that merely quotes a pointer does not begin with it.
      const match = output.startsWith("version ", start) ? POINTER.exec(output.slice(start, end)) : null;
      if (match?.index === 0 && match[1]) files[match[1]] = Number(match[2]);
      at = end + 1;
    }
  }
  return { tips, files };
}

/** Whether the default branch tells git to keep some files in LFS. */
export async function usesLfs(path: string): Promise<boolean> {
  const args = [
    "grep",
    "--quiet",
    "--fixed-strings",
    "filter=lfs",
    "HEAD",
    "--",
    ".gitattributes",
    "*/.gitattributes",
  ];
  return (await tryIn(resolve(path), args)).ok;
}
