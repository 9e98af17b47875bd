// Copies the files at a mirror's root into a commit.
import { closeSync, lstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { isRecord, MANIFEST_FILE, readIntactJson, serialise, withoutSecrets } from "@x/mirror/read";
import type { Transaction } from "@x/push-daemon";
import { damaged } from "./errors.js";
import type { Mirror } from "./mirror.js";
import type { CommitPlan } from "./plan.js";

/** Parsing a list of many megabytes would cost more than the whole commit. Its ends show if it was cut or zeroed. */
function looksWhole(list: string): boolean {
  const stats = lstatSync(list, { throwIfNoEntry: false });
  if (!stats?.isFile()) return false;
  const fd = openSync(list, "r");
  try {
    const bytes = Buffer.alloc(8);
    const textAt = (position: number): string =>
      bytes.toString("latin1", 0, readSync(fd, bytes, { position }));
    return /^\s*\[/.test(textAt(0)) && /]\s*$/.test(textAt(Math.max(0, stats.size - bytes.length)));
  } finally {
    closeSync(fd);
  }
}

/** Stages the manifest and the plan's other top-level files. */
export async function stageTopLevel(
  tx: Transaction,
  { dir, layout }: Mirror,
  plan: CommitPlan,
): Promise<void> {
  for (const name of new Set([MANIFEST_FILE, ...plan.topLevel])) {
    const path = join(dir, name);
    if (name === MANIFEST_FILE || layout.projectFiles.includes(name)) {
      const value = readIntactJson(path);
      if (!isRecord(value)) throw damaged(name);
      // The Rust tool stores a project's secrets.
      await tx.writeFile(name, serialise(withoutSecrets(layout, value)));
    } else {
      if (!looksWhole(path)) throw damaged(name);
      // A list that a sync has noted is known to differ. Deleting it first saves reading it once to compare.
      if (plan.bundles) await tx.deleteFile(name);
      await tx.writeFileFrom(name, path);
    }
  }
}
