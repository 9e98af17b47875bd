import { expect, vi } from "vitest";

export const UNKNOWN = { code: "ERR_OUTCOME_UNKNOWN" };
export const IN_PROGRESS = { code: "ERR_IN_PROGRESS" };
export const CONFLICT = { code: "ERR_REQUEST_CONFLICT" };
export const STATE = { code: "ERR_LEDGER_STATE" };
export const NOT_SENT = Object.assign(new Error("Not sent"), { code: "ETIMEDOUT", notExecuted: true });

export const never = () => expect.unreachable("It was called.");
export const caught = (promise) => promise.then(expect.unreachable, (error) => error);
export const until = (check) => vi.waitFor(check, { interval: 5, timeout: 30_000 });
export const reaches = (ledger, state) =>
  until(async () => expect((await ledger.get("a"))?.state).toBe(state));

export function decline() {
  throw Object.assign(new Error("Card declined"), { code: "DECLINED" });
}

export function timeOut() {
  throw new DOMException("Too slow", "TimeoutError");
}

/** A handler that ends when the test says so. `started` gives its context. */
export function manual() {
  const handler = {};
  handler.started = new Promise((start) => {
    handler.execute = (_, context) => {
      start(context);
      return new Promise((finish, fail) => Object.assign(handler, { finish, fail }));
    };
  });
  return handler;
}

/** Makes the request "a" time out, while its handler goes on. */
export async function timedOut(coordinator, options = {}) {
  const handler = manual();
  const error = await caught(coordinator.run("a", {}, handler.execute, { timeoutMs: 1, ...options }));
  return { handler, error };
}
