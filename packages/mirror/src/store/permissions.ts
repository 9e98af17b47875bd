import { chmodSync, lstatSync, mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { MirrorError, shellWord, STATE_DIRECTORY, unlessMissing } from "@x/format";

/** The modes of everything that is created in a mirror. */
export interface Modes {
  directory: number;
  file: number;
}

/** A mirror can hold private data, so its directory must have one of these. */
export const ROOT_MODES: readonly number[] = [0o700, 0o750, 0o770];
const SETGID = 0o2000;

/** The modes that a root dictates, or undefined if it does not exist yet. */
export function modesOf(root: string): Modes | undefined {
  const stats = unlessMissing(() => lstatSync(root));
  if (!stats) return undefined;
  if (!stats.isDirectory()) throw notADirectory(root);
  const mode = stats.mode & 0o777;
  if (ROOT_MODES.includes(mode)) return { directory: mode, file: mode & 0o660 };
  throw new MirrorError(
    "ERR_UNSAFE_DESTINATION",
    `${root} has mode 0${mode.toString(8)}. A mirror can hold private data, so it must be 0700, 0750 or 0770.`,
    { hint: `Run: chmod 700 ${shellWord(root)}` },
  );
}

function notADirectory(path: string): MirrorError {
  return new MirrorError("ERR_UNSAFE_DESTINATION", `${path} is a file or a symbolic link, not a directory.`, {
    hint: "Move it away, or choose another directory.",
  });
}

/** Makes a directory with exactly this mode, whatever the umask. Says whether it is new. */
export function makeDirectory(path: string, mode: number): boolean {
  const existing = lstatSync(path, { throwIfNoEntry: false });
  if (existing) {
    if (!existing.isDirectory()) throw notADirectory(path);
    return false;
  }
  mkdirSync(path, { mode, recursive: true });
  const made = lstatSync(path).mode;
  if ((made & 0o777) !== mode) chmodSync(path, mode | (made & SETGID));
  return true;
}

function fixedModes(root: string, fault: string): MirrorError {
  return new MirrorError(
    "ERR_UNSAFE_DESTINATION",
    `The file system at ${root} ${fault}. Nothing was written.`,
    {
      hint: "A mirror can hold private data. Choose another disk, or mount this one as your own, with options such as uid= and dir_mode=0700 or umask=077.",
    },
  );
}

/** Makes a mirror's root and its state directory if they are new. It leaves nothing on a mount that cannot keep them private. */
export function makeRoot(root: string): { modes: Modes; isNew: boolean } {
  const existing = modesOf(root);
  const state = join(root, STATE_DIRECTORY);
  const created = [state, root].filter((path) => !lstatSync(path, { throwIfNoEntry: false }));
  try {
    makeDirectory(root, 0o700);
    const mode = lstatSync(root).mode & 0o777;
    if (!ROOT_MODES.includes(mode)) throw fixedModes(root, `gives every directory mode 0${mode.toString(8)}`);
    // Every later write sets a mode, so a mount that refuses to is found out now.
    if (makeDirectory(state, mode)) chmodSync(state, lstatSync(state).mode & 0o7777);
    return { modes: { directory: mode, file: mode & 0o660 }, isNew: !existing };
  } catch (error) {
    for (const path of created) unlessMissing(() => rmdirSync(path));
    const isRefused = (error as NodeJS.ErrnoException).syscall === "chmod";
    throw isRefused ? fixedModes(root, "does not let this user set permissions") : error;
  }
}
