import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { tryGit, type Setting } from "@x/git";
import type { RepositoryInfo } from "../git/repository-info.js";
import { FLUSH_EVERYTHING } from "./durability.js";
import { fileModeIn, setMode } from "./modes.js";
import { isAbandoned } from "./temporary.js";

const PACK_LIMIT = 50;
/** The least number of new packs between two merges, for repositories whose packs git cannot merge. */
const PACK_HEADROOM = 25;

/** It merges only the small packs, so the cost follows the recent commits, and it drops no object. */
const REPACK = ["repack", "--geometric=2", "-d", "-l", "-n", "-q", "--no-write-bitmap-index"];
const REPACK_SETTINGS: Setting[] = [
  ...FLUSH_EVERYTHING,
  ["pack.threads", "1"],
  ["pack.windowMemory", "64m"],
  ["pack.deltaCacheSize", "32m"],
  ["core.bigFileThreshold", "16m"],
  ["core.packedGitWindowSize", "16m"],
  ["core.packedGitLimit", "128m"],
];

const countPacks = (names: string[]): number => names.filter((name) => /^pack-.*\.idx$/.test(name)).length;

/** Keeps the pack directory small: each commit adds a pack, and a killed run may leave temporary files. */
export class PackMaintenance {
  readonly packDir: string;
  readonly #repo: RepositoryInfo;
  #limit = PACK_LIMIT;

  constructor(repo: RepositoryInfo) {
    this.#repo = repo;
    this.packDir = join(repo.commonDir, "objects", "pack");
  }

  /** Resolves to whether packs were replaced. */
  async run(signal: AbortSignal | undefined): Promise<boolean> {
    // Copying and archiving tools drop the directory while it is empty.
    if (mkdirSync(this.packDir, { recursive: true }) !== undefined) {
      setMode(this.packDir, statSync(dirname(this.packDir)).mode);
    }
    const names = readdirSync(this.packDir);
    this.#removeLeftovers(names);
    if (countPacks(names) < this.#limit) return false;

    // A failed merge loses nothing and is tried again later, so the commit goes ahead regardless.
    await tryGit(this.#repo, REPACK, { settings: REPACK_SETTINGS, signal });
    const remaining = readdirSync(this.packDir);
    this.#limit = Math.max(PACK_LIMIT, countPacks(remaining) + PACK_HEADROOM);
    for (const name of remaining.filter((name) => name.startsWith("pack-") && !names.includes(name))) {
      try {
        setMode(join(this.packDir, name), fileModeIn(this.packDir));
      } catch {
        // It belongs to another process, which may have removed it already.
      }
    }
    return true;
  }

  #removeLeftovers(names: string[]): void {
    const present = new Set(names);
    for (const name of names) {
      const isLoneIndex = /^pack-.*\.idx$/.test(name) && !present.has(name.replace(/idx$/, "pack"));
      const isTemporary = name.startsWith("tmp_") || name.startsWith(".tmp-");
      if (!isLoneIndex && !isTemporary) continue;
      const path = join(this.packDir, name);
      if (isAbandoned(path)) rmSync(path, { recursive: true, force: true });
    }
  }
}
