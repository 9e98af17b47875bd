import { existsSync } from "node:fs";
import { join } from "node:path";
import { lfsPath, scanLfs } from "@x/code";
import { CODE_DIRECTORY, type LocalFile } from "@x/format";
import { gap } from "./gaps.js";
import type { Source } from "./source.js";

/** The LFS files that a finished copy of the code names, and none of a former tip. A file's name is its hash. */
export async function lfsFilesOf(
  source: Source,
  copyDir: string,
  signal: AbortSignal | undefined,
): Promise<{ files: LocalFile[]; gaps: string[] }> {
  const mayHaveAny = source.manifest.uses_lfs === true || existsSync(join(source.dir, CODE_DIRECTORY, "lfs"));
  const hashes = mayHaveAny ? Object.keys((await scanLfs(copyDir, undefined, signal)).files) : [];
  const files = hashes.flatMap((name) => {
    const saved = source.savedFile(`${CODE_DIRECTORY}/${lfsPath(name)}`);
    return saved ? { ...saved, name, contentType: "application/octet-stream" } : [];
  });
  return {
    files,
    gaps: gap(
      "LFS files that the mirror lacks, which a sync with --lfs fetches",
      hashes.length - files.length,
    ),
  };
}
