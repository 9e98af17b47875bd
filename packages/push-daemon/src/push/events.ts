import type { EventEmitter } from "node:events";
import type { PushError, PushFailureKind, PushFailureReason } from "../errors.js";

interface Classified {
  reason: PushFailureReason;
  kind: PushFailureKind;
}

export interface PushDaemonEvents {
  /** `commit`, and all before it, are on the remote. */
  push: [{ commit: string; durationMs: number }];
  /** A check found that the remote has `commit`, the branch's newest, so that no push is needed. */
  upToDate: [{ commit: string }];
  /** Attempt number `attempt` failed, and the wait before the next begins. */
  retry: [{ commit: string; attempt: number; nextDelayMs: number } & Classified];
  /** Outside a push, as in the start-up check, `commit` is null and `attempt` is 0. */
  error: [{ commit: string | null; err: PushError; attempt: number } & Classified];
  /** The last event. */
  stopped: [];
  /** Another listener threw this, or rejected with it. */
  listenerError: [unknown];
}

export interface PushDaemonStatus {
  running: boolean;
  /** ISO 8601. */
  lastPushAt: string | null;
  lastError: ({ message: string; at: string; attempt: number } & Classified) | null;
  /** The branch's commits that are not known to be on the remote. */
  pendingCommits: number;
  /** The length of the wait in progress. */
  currentBackoffMs: number | null;
  /** The attempt in progress or, during a wait, the one that failed. */
  currentAttempt: number | null;
}

/** Like `emit`, but neither a missing listener nor a failing one can reach the caller or the other listeners. */
export function emitSafely<Name extends keyof PushDaemonEvents>(
  emitter: EventEmitter<PushDaemonEvents>,
  name: Name,
  ...args: PushDaemonEvents[Name]
): void {
  for (const listener of (emitter as EventEmitter).rawListeners(name)) {
    new Promise((resolve) => resolve(Reflect.apply(listener, emitter, args))).catch((error: unknown) => {
      if (name !== "listenerError") emitSafely(emitter, "listenerError", error);
    });
  }
}
