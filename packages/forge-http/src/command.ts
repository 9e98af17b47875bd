import { homedir } from "node:os";
import { HttpError } from "./errors.js";

const PIECE = String.raw`'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)`;
const WORD = new RegExp(String.raw`(?:${PIECE}|[^\s'"\\])+`, "gs");

function unquote(word: string): string {
  const home = word.startsWith("~/") ? homedir() : "";
  const rest = word
    .slice(home ? 1 : 0)
    .replace(
      new RegExp(PIECE, "gs"),
      (_all, single?: string, double?: string, escaped?: string) =>
        single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
    );
  return home + rest;
}

/** Splits a command as a shell would, by its quotes and backslashes. Only a leading `~/` is expanded. */
function splitCommand(command: string, what: string): string[] {
  if (command.replace(WORD, "").trim() === "") return (command.match(WORD) ?? []).map(unquote);
  // Its arguments may hold a secret, so no message repeats them.
  throw new HttpError("ERR_BAD_ARGUMENT", `${what} has a quote or a backslash that is left open.`);
}

/** The program and arguments of a command that is given as a line or as its words. `what` names it in errors. */
export function wordsOf(command: string | readonly string[], what: string): [string, ...string[]] {
  const [program, ...args] = typeof command === "string" ? splitCommand(command, what) : command;
  if (!program) throw new HttpError("ERR_BAD_ARGUMENT", `${what} is empty.`);
  return [program, ...args];
}
