import { ArgumentError, shellWord } from "@x/format";

function correctedWords(error: unknown, typed: readonly string[]): string[] | undefined {
  // An `OtherServerError`. Importing that class would load the sync loop for every command.
  if (error instanceof Error && "apiUrl" in error) return [...typed, "--api-url", String(error.apiUrl)];
  if (!(error instanceof ArgumentError)) return undefined;
  const at = typed.indexOf(error.given, 1);
  return at < 0 ? undefined : typed.toSpliced(at, 1, ...error.corrected);
}

/** The command that was typed, with the wrong argument put right or the forgotten one added. */
export function correctedCommand(error: unknown, typed: readonly string[]): string | undefined {
  const words = correctedWords(error, typed);
  return words && ["forge-sync", ...words].map(shellWord).join(" ");
}
