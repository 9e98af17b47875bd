import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const PREFIX = ".work-";
const ABANDONED_MS = 3_600_000;

/** Clears away the drafts that killed processes left. */
export function isDraft(name: string): boolean {
  return name.startsWith(PREFIX);
}

function removeAbandoned(dir: string): void {
  for (const name of readdirSync(dir).filter(isDraft)) {
    const changedMs = statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - changedMs > ABANDONED_MS) rmSync(join(dir, name), { recursive: true, force: true });
  }
}

/** Writes a private file. It is whole before it gets its name, and never changes after, so readers need no lock. */
export function replaceFile(path: string, content: string | readonly Buffer[]): void {
  const dir = dirname(path);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  removeAbandoned(dir);
  const parts = [content].flat();
  const workspace = mkdtempSync(join(dir, PREFIX));
  try {
    for (const [at, part] of parts.entries())
      writeFileSync(join(workspace, "draft"), part, {
        flag: "a",
        mode: 0o600,
        flush: at === parts.length - 1,
      });
    renameSync(join(workspace, "draft"), path);
  } finally {
    rmSync(workspace, { recursive: true, force: true });
  }
}
