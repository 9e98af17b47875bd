// Copies the files at a mirror's root into a commit.
import { join } from "node:path";
import {
  bundlePath,
  isRecord,
  MANIFEST_FILE,
  parseBundlePath,
  readIntactJson,
  screenFile,
  serialise,
  unlessEmpty,
  type Fields,
  type ItemKey,
} from "@x/format";
import type { Transaction } from "@x/push-daemon";
import { damaged } from "./errors.js";
import { stageLists } from "./lists.js";
import type { Mirror } from "./mirror.js";
import type { CommitPlan } from "./plan.js";
import type { Tip } from "./tip.js";

function readObject(dir: string, name: string): Fields {
  const value = readIntactJson(join(dir, name));
  if (!isRecord(value)) throw damaged(name);
  return value;
}

function withheldPaths(omissions: Tip["omissions"] = {}): string {
  return Object.keys(omissions)
    .filter((path) => omissions[path]?.state === "withheld")
    .sort()
    .join();
}

/** The manifest of a clone: it counts what the clone has, and names what a sync there has to fetch. */
function manifestFor(
  { dir, layout, manifest }: Mirror,
  omissions: Tip["omissions"],
  unlisted: readonly ItemKey[],
): Fields {
  const stored = readObject(dir, MANIFEST_FILE);
  const lacking = Object.keys(omissions).filter((path) =>
    ["withheld", "cut"].includes(omissions[path]?.state ?? ""),
  );
  if (lacking.length + unlisted.length === 0) return stored;
  const bundles = lacking.filter((path) => parseBundlePath(layout, path));
  const reviews = unlisted.filter(({ kind }) => kind.isReview).length;
  const { counts, withheld = [] } = manifest;
  return {
    ...stored,
    counts: {
      ...counts,
      open_issues: counts.open_issues - (unlisted.length - reviews),
      open_reviews: counts.open_reviews - reviews,
    },
    weekly_files_at: bundles.length < lacking.length ? undefined : stored.weekly_files_at,
    withheld: unlessEmpty([...new Set([...withheld, ...bundles, ...unlisted.map(bundlePath)])].sort()),
  };
}

/** Stages the manifest and the plan's other top-level files. */
export async function stageTopLevel(
  tx: Transaction,
  mirror: Mirror,
  plan: CommitPlan,
  omissions: Tip["omissions"],
): Promise<void> {
  const { dir, layout } = mirror;
  for (const name of layout.projectFiles.filter((file) => plan.topLevel.includes(file)))
    await tx.writeFile(name, serialise(screenFile(plan.rule, name, readObject(dir, name)).value));
  const haveItemsLeftOrReturned = withheldPaths(omissions) !== withheldPaths(plan.parent?.omissions);
  const unlisted = await stageLists(tx, mirror, plan, omissions, haveItemsLeftOrReturned);
  await tx.writeFile(MANIFEST_FILE, serialise(manifestFor(mirror, omissions, unlisted)));
}
