import { chmodSync, lstatSync, mkdirSync, rmdirSync } from "node:fs";
import { codeOf, MirrorError, unlessMissing } from "../errors.js";
import { shellWord } from "../text.js";

/** The modes of everything that is created in a mirror. */
export interface Modes {
  directory: number;
  file: number;
}

const ROOT_MODES = [0o700, 0o750, 0o770];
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
  try {
    if ((made & 0o777) !== mode) chmodSync(path, mode | (made & SETGID));
  } catch (error) {
    // A mount with fixed modes refuses or ignores the change. What counts there is the root's mode.
    if (!["EPERM", "ENOTSUP", "ENOSYS"].includes(codeOf(error) ?? "")) throw error;
  }
  return true;
}

/** Makes a mirror's root if it is new, and gives the modes. It leaves nothing on a mount that cannot keep it private. */
export function makeRoot(root: string): { modes: Modes; isNew: boolean } {
  const existing = modesOf(root);
  if (existing) return { modes: existing, isNew: false };
  makeDirectory(root, 0o700);
  const mode = lstatSync(root).mode & 0o777;
  if (ROOT_MODES.includes(mode)) return { modes: { directory: mode, file: mode & 0o660 }, isNew: true };
  rmdirSync(root);
  throw new MirrorError(
    "ERR_UNSAFE_DESTINATION",
    `The file system at ${root} gives every directory mode 0${mode.toString(8)}. A mirror can hold private data, so it must be 0700, 0750 or 0770.`,
    { hint: "Choose another disk, or mount this one with an option such as dir_mode=0700 or umask=077." },
  );
}
