import { printable } from "@x/format";
import { failureOf, outcomeOf, type Failure } from "@x/runner/outcome";
import { correctedCommand } from "./correction.js";

export const EXIT = { complete: 0, failed: 1, refused: 2, partial: 3, locked: 4 } as const;

/** For text that repeats what was typed, where a URL may hold a password or a token. */
export function withoutLogins(text: string): string {
  return text.replace(/(:\/+)\S*@/g, "$1***@").replace(/(:\/\S*?\?)[^\s'"]+/g, "$1***");
}

export function printFailure({ message, hint }: Failure): void {
  console.error(`forge-sync: ${withoutLogins(message)}`);
  if (hint !== null) console.error(`  ${withoutLogins(hint)}`);
}

/** Prints an error's cause and next step, and gives the exit code for it. */
export function reportError(error: unknown): number {
  const failure = failureOf(error);
  const corrected = correctedCommand(error, process.argv.slice(2));
  printFailure(corrected === undefined ? failure : { ...failure, hint: `Run: ${printable(corrected)}` });
  return EXIT[outcomeOf(failure)];
}
