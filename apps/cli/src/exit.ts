import { codeOf, messageOf, printable } from "@x/mirror/read";
import { correctedCommand } from "./correction.js";

export const EXIT = { complete: 0, failed: 1, usage: 2, partial: 3, locked: 4 } as const;

const EXIT_BY_CODE: Record<string, number | undefined> = {
  ERR_BAD_ARGUMENT: EXIT.usage,
  ERR_UNSAFE_DESTINATION: EXIT.usage,
  ERR_OTHER_PROJECT: EXIT.usage,
  ERR_NEWER_SCHEMA: EXIT.usage,
  ERR_MIRROR_LOCKED: EXIT.locked,
  ERR_RATE_LIMITED: EXIT.partial,
  ERR_INTERRUPTED: EXIT.partial,
};

/** Prints an error's cause and next step, and gives the exit code for it. */
export function reportError(error: unknown): number {
  console.error(`forge-sync: ${messageOf(error)}`);
  const corrected = correctedCommand(error, process.argv.slice(2));
  if (corrected !== undefined) console.error(`  Run: ${printable(corrected)}`);
  else if (error instanceof Error && "hint" in error && typeof error.hint === "string") {
    console.error(`  ${printable(error.hint)}`);
  }
  return EXIT_BY_CODE[codeOf(error) ?? ""] ?? EXIT.failed;
}
