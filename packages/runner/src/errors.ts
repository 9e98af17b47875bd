import { PrintableError } from "@x/format";

export class RunnerError extends PrintableError<
  "ERR_BAD_ARGUMENT" | "ERR_HOOK" | "ERR_INTERRUPTED" | "ERR_NO_FORGE" | "ERR_NOT_LISTED" | "ERR_RUN_LEDGER"
> {
  override readonly name = "RunnerError";

  /** Callers catch the errors of `loadConfig` and `publishMirror` by this class too. */
  static override [Symbol.hasInstance](error: unknown): boolean {
    return error instanceof Error && ["RunnerError", "ConfigError", "PublishError"].includes(error.name);
  }
}
