import { TransactionError } from "../errors.js";

/** One component of a path, one character to a byte: git sorts by bytes, and not every name is UTF-8. */
export type Name = string;

const LONGEST_PATH_BYTES = 4096;
const NOT_ASCII = /[\u0080-\uffff]/;
/** macOS ignores these in a file name. */
const INVISIBLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
/** `.git` as any file system spells it. Windows also splits at a backslash. */
const DOT_GIT = /(^|[/\\])(\.git|git~1)[. ]*($|[/\\:])/i;
/** `.gitmodules` or `.gitattributes`, or what may be a Windows short name for one. */
const READ_BY_GIT = /\.git(modules|attributes)|~\d/i;

/** Whether git-fsck may have rules for what this path holds. */
export function isReadByGit(path: string): boolean {
  return READ_BY_GIT.test(path.replace(INVISIBLE, ""));
}

function fault(path: string): string | undefined {
  if (/^(\/|\\|[a-z]:[/\\])/i.test(path)) return "it must be relative to the top of the repository";
  if (/(^|[/\\])\.\.($|[/\\])/.test(path)) return 'it has a ".." component';
  if (/(^|\/)\.?($|\/)/.test(path)) return 'it has an empty or "." component';
  if (DOT_GIT.test(path.replace(INVISIBLE, ""))) return "it enters .git";
  if (/[\0\p{Surrogate}]/u.test(path)) return "it has a character that no file name can hold";
  if (Buffer.byteLength(path) > LONGEST_PATH_BYTES) return `it is longer than ${LONGEST_PATH_BYTES} bytes`;
  return undefined;
}

export function splitPath(path: unknown): Name[] {
  if (typeof path !== "string") throw new TransactionError("invalid_path", "A path must be a string.");
  const reason = fault(path);
  if (reason !== undefined) {
    throw new TransactionError(
      "invalid_path",
      `Cannot use the path ${JSON.stringify(path.slice(0, 200))}: ${reason}.`,
    );
  }
  return (NOT_ASCII.test(path) ? Buffer.from(path).toString("latin1") : path).split("/");
}

export function showName(name: Name): string {
  return NOT_ASCII.test(name) ? Buffer.from(name, "latin1").toString() : name;
}
