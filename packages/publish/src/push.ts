import { openRepo, PushError, trustProblemIn } from "@x/push-daemon";
import { DISK_FULL, PublishError } from "./errors.js";
import type { Destination } from "./destination.js";
import { secretRefusal } from "./secret-scanning.js";
import { HISTORY } from "./tip.js";

/** Gets an outbox's branch to its destination. `head` is that branch's commit. Resolves to whether it has arrived yet. */
export type Deliver = (outbox: string, destination: Destination, head: string) => Promise<boolean>;

export function pushFailure({ kind, message }: PushError, { shown, branch }: Destination): PublishError {
  if (kind === "diverged") {
    return new PublishError(
      "ERR_DIVERGED",
      `The branch ${branch} of ${shown} has commits that this mirror's history lacks, and was left as it is.`,
      {
        hint: "To keep both histories, publish to another branch. To go on from the remote's, clone it into a new directory, chmod 700 that, and sync and publish there.",
      },
    );
  }
  const refusal = secretRefusal(shown, message);
  if (refusal) return refusal;
  if (DISK_FULL.test(message)) {
    return new PublishError("ERR_UNREACHABLE", `The disk that holds ${shown} is full. Nothing was lost.`, {
      hint: "Free some space there. The commits are kept for the next run.",
    });
  }
  if (message.includes("does not support this repository's hash algorithm")) {
    return new PublishError(
      "ERR_PUSH_REFUSED",
      `${shown} and this mirror's history do not use the same hash algorithm.`,
      {
        hint: `A new history is SHA-1, so create the remote with --object-format=sha1. If this is an older SHA-256 history, move the mirror's ${HISTORY} away to begin a new one.`,
      },
    );
  }
  const distrust = kind === "hook" ? undefined : trustProblemIn(message);
  if (distrust) {
    return new PublishError(
      kind === "authentication" ? "ERR_PUSH_REFUSED" : "ERR_UNREACHABLE",
      `Could not push to ${shown}, because ${distrust.cause}: ${message}`,
      { hint: `${distrust.hint} The commits are kept for the next run.` },
    );
  }
  if (kind === "authentication" || kind === "hook") {
    const fix =
      kind === "hook" ? "Check the remote's rules for that branch" : "Check git's login for that remote";
    return new PublishError("ERR_PUSH_REFUSED", `${shown} refused the push: ${message}`, {
      hint: `${fix}. The commits are kept for the next run.`,
    });
  }
  return new PublishError("ERR_UNREACHABLE", `Could not push to ${shown}: ${message}`, {
    hint: "The commits are kept for the next run. If this lasts, check the remote's address.",
  });
}

/** Tries once, and waits for the answer. */
export function pushNow(signal: AbortSignal | undefined): Deliver {
  return async (gitDir, destination) => {
    const repo = await openRepo({ gitDir });
    signal?.throwIfAborted();
    const daemon = repo.startPushDaemon({
      remote: destination.url,
      branch: destination.branch,
      maxRetries: 0,
    });
    const giveUp = (): void => void daemon.stop({ timeoutMs: 0 });
    signal?.addEventListener("abort", giveUp);
    try {
      await daemon.flush({ timeoutMs: Infinity });
      return true;
    } catch (error) {
      signal?.throwIfAborted();
      throw error instanceof PushError ? pushFailure(error, destination) : error;
    } finally {
      signal?.removeEventListener("abort", giveUp);
      await repo.close({ timeoutMs: 0 });
    }
  };
}
