import { namesOf } from "@x/config/settings";
import { ArgumentError, shellWord } from "@x/mirror/read";
import { FORGES } from "./forges.js";

/** The command that was typed, with the wrong argument put right. */
export function correctedCommand(error: unknown, typed: readonly string[]): string | undefined {
  if (!(error instanceof ArgumentError)) return undefined;
  const at = typed.indexOf(error.given, 1);
  if (at < 0) return undefined;
  return ["forge-sync", ...typed.toSpliced(at, 1, ...error.corrected)].map(shellWord).join(" ");
}

/** The error for a project's address, pasted where the command wants a host and a project. */
export function pastedUrlError(typed: readonly string[]): ArgumentError | undefined {
  const forge = FORGES.find((each) => namesOf(each).includes(typed[0] ?? ""));
  const given = typed.find((word, at) => /^https?:\/\//.test(word) && typed[at - 1] !== "--api-url");
  if (!forge?.check.host || given === undefined || !URL.canParse(given)) return undefined;
  try {
    forge.check.project(given);
  } catch (error) {
    // Only the forge knows which part of its addresses is the project, and its error says so.
    if (error instanceof ArgumentError) {
      const meant = [new URL(given).host, ...error.corrected];
      return new ArgumentError(
        "ERR_BAD_ARGUMENT",
        "The host and the project are two arguments.",
        given,
        meant,
      );
    }
  }
  return undefined;
}
