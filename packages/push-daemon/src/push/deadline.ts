import { systemClock } from "@x/backoff";

/** Calls `action` after `ms`, which may be of any length, and keeps the host alive until then. Returns a way to cancel. */
export function after(ms: number, action: () => void): () => void {
  const cancel = new AbortController();
  systemClock.sleep(ms, cancel.signal).then(action, () => undefined);
  return () => cancel.abort();
}
