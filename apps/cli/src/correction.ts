import { ArgumentError, shellWord } from "@x/mirror/read";

/** The command that was typed, with the wrong argument put right. */
export function correctedCommand(error: unknown, typed: readonly string[]): string | undefined {
  if (!(error instanceof ArgumentError)) return undefined;
  const at = typed.indexOf(error.given, 1);
  if (at < 0) return undefined;
  return ["forge-sync", ...typed.toSpliced(at, 1, ...error.corrected)].map(shellWord).join(" ");
}

/** A project's address, pasted where `gitlab` wants two arguments. */
export function pastedGitLabUrl(typed: readonly string[]): ArgumentError | undefined {
  const given = typed.find((word, at) => /^https?:\/\//.test(word) && typed[at - 1] !== "--api-url");
  if (typed[0] !== "gitlab" || given === undefined || !URL.canParse(given)) return undefined;
  const { host, pathname } = new URL(given);
  const project = pathname.replace(/^\/|(\/-\/.*|\.git|\/)$/g, "");
  const message = "The host and the project are two arguments.";
  return project ? new ArgumentError("ERR_BAD_ARGUMENT", message, given, [host, project]) : undefined;
}
