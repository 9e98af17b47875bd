import { withScratch } from "../measure.js";
import { isolateGit } from "../push/git.js";
import { bigFile, manyFiles } from "../push/large.js";
import { arrival, burst, commitRate, hungStop } from "../push/small.js";
import type { Result } from "../result.js";

export async function* run(): AsyncIterable<Result> {
  const restore = isolateGit();
  try {
    for (const measure of [arrival, burst, commitRate, hungStop]) yield await withScratch(measure);
    yield* await withScratch(manyFiles);
    yield await withScratch(bigFile);
  } finally {
    restore();
  }
}
