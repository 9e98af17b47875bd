import { lstatSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { MirrorError, unlessMissing } from "./errors.js";
import { shellWord } from "./text.js";

/** An argument that is wrong, and what was most likely meant. */
export class ArgumentError extends MirrorError {
  readonly given: string;
  readonly corrected: readonly string[];

  constructor(
    code: "ERR_BAD_ARGUMENT" | "ERR_UNSAFE_DESTINATION",
    message: string,
    given: string,
    corrected: readonly string[],
  ) {
    super(code, message, { hint: `Use ${corrected.map(shellWord).join(" ")} instead.` });
    this.given = given;
    this.corrected = corrected;
  }
}

function firstLink(path: string): string | undefined {
  const parent = dirname(path);
  if (parent === path) return undefined;
  return firstLink(parent) ?? (unlessMissing(() => lstatSync(path))?.isSymbolicLink() ? path : undefined);
}

/** Unlike `realpath`, this works on a path whose end does not exist yet. */
export function withoutLinks(path: string, hopsLeft = 40): string {
  const link = firstLink(path);
  if (link === undefined || hopsLeft === 0) return path;
  return withoutLinks(resolve(dirname(link), readlinkSync(link), relative(link, path)), hopsLeft - 1);
}

/** Many systems reach the home directory through a link, which is the administrator's doing and no trap. */
function withRealHome(path: string): string {
  const home = resolve(homedir());
  const isInside = path === home || path.startsWith(home + sep);
  return isInside ? join(withoutLinks(home), relative(home, path)) : path;
}

/** Requires an absolute path with no symbolic link below the home directory, and gives its real form. */
export function checkPath(dir: string): string {
  const refuse = (why: string, meant: string): ArgumentError =>
    new ArgumentError("ERR_UNSAFE_DESTINATION", `The directory "${dir}" ${why}.`, dir, [withoutLinks(meant)]);
  if (dir === "") throw new MirrorError("ERR_BAD_ARGUMENT", "The directory is empty; give an absolute path.");
  if (!isAbsolute(dir)) {
    throw refuse(
      "is not an absolute path",
      /^~(\/|$)/.test(dir) ? join(homedir(), dir.slice(1)) : resolve(dir),
    );
  }
  const path = withRealHome(resolve(dir));
  // After a link, ".." leads somewhere else than it seems to.
  if (dir.split(sep).includes("..")) throw refuse('goes through ".."', path);
  const link = firstLink(path);
  if (link !== undefined) throw refuse(`goes through the symbolic link ${link}`, path);
  return path;
}

/** `forge-sync` in an XDG base directory. The specification says to ignore a relative path. */
export function xdgDirectory(variable: string, belowHome: string): string {
  const base = process.env[variable] ?? "";
  return join(isAbsolute(base) ? base : join(homedir(), belowHome), "forge-sync");
}
