import { codeOf, messageOf, printable } from "@x/format";

/** From best to worst. `partial` goes on when run again; `refused` needs other arguments or settings. */
const OUTCOMES = ["complete", "partial", "locked", "refused", "failed"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** An error as plain data. */
export interface Failure {
  code: string | null;
  message: string;
  hint: string | null;
}

const OUTCOME_BY_CODE: Record<string, Outcome | undefined> = {
  ERR_BAD_ARGUMENT: "refused",
  ERR_UNSAFE_DESTINATION: "refused",
  ERR_BAD_TARGET: "refused",
  ERR_OTHER_PROJECT: "refused",
  ERR_NEWER_SCHEMA: "refused",
  ERR_NO_CODE: "refused",
  ERR_NO_CONFIG: "refused",
  ERR_BAD_CONFIG: "refused",
  ERR_NOT_PUBLIC: "refused",
  ERR_PORT_UNAVAILABLE: "refused",
  ERR_MIRROR_LOCKED: "locked",
  ERR_RESTORE_LOCKED: "locked",
  ERR_RATE_LIMITED: "partial",
  ERR_INTERRUPTED: "partial",
  ERR_INCOMPLETE: "partial",
  ERR_UNREACHABLE: "partial",
};

export function failureOf(error: unknown): Failure {
  const hint = error instanceof Error && "hint" in error ? error.hint : undefined;
  return {
    code: codeOf(error) ?? null,
    message: messageOf(error),
    hint: typeof hint === "string" ? printable(hint) : null,
  };
}

export function outcomeOf(failure: Pick<Failure, "code"> | null): Outcome {
  return failure ? (OUTCOME_BY_CODE[failure.code ?? ""] ?? "failed") : "complete";
}

export function worstOutcome(outcomes: readonly Outcome[]): Outcome {
  return OUTCOMES.findLast((outcome) => outcomes.includes(outcome)) ?? "complete";
}
