import {
  closeSync,
  fsyncSync,
  mkdtempSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { makePrivateDirectory } from "./places.js";

const PREFIX = ".work-";
const ABANDONED_MS = 3_600_000;

/** Lends a private directory beside `path`, and clears away those that killed processes left there. */
export function withWorkspace<T>(path: string, use: (workspace: string) => T): T {
  const dir = dirname(path);
  makePrivateDirectory(dir);
  for (const name of readdirSync(dir).filter((each) => each.startsWith(PREFIX))) {
    const changedMs = statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - changedMs > ABANDONED_MS) rmSync(join(dir, name), { recursive: true, force: true });
  }
  const workspace = mkdtempSync(join(dir, PREFIX));
  try {
    return use(workspace);
  } finally {
    rmSync(workspace, { recursive: true, force: true });
  }
}

/** A file is whole before it gets its name, and never changes after, so readers need no lock. */
export function publish(draft: string, path: string): void {
  const fd = openSync(draft, "r+");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
  renameSync(draft, path);
}

export function replaceFile(path: string, content: string): void {
  withWorkspace(path, (workspace) => {
    const draft = join(workspace, "draft");
    writeFileSync(draft, content, { mode: 0o600 });
    publish(draft, path);
  });
}
