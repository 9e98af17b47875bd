import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const PREFIX = ".work-";
const ABANDONED_MS = 3_600_000;

/** Clears away the drafts that killed processes left. */
function removeAbandoned(dir: string): void {
  for (const name of readdirSync(dir).filter((each) => each.startsWith(PREFIX))) {
    const changedMs = statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - changedMs > ABANDONED_MS) rmSync(join(dir, name), { recursive: true, force: true });
  }
}

/** Writes a private file. It is whole before it gets its name, and never changes after, so readers need no lock. */
export function replaceFile(path: string, content: string | Buffer): void {
  const dir = dirname(path);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  removeAbandoned(dir);
  const workspace = mkdtempSync(join(dir, PREFIX));
  try {
    writeFileSync(join(workspace, "draft"), content, { mode: 0o600, flush: true });
    renameSync(join(workspace, "draft"), path);
  } finally {
    rmSync(workspace, { recursive: true, force: true });
  }
}
