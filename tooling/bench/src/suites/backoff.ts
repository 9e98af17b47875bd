import { delayFor, retry } from "@x/backoff";
import pRetry from "p-retry";
import { interleave, timeMs, times } from "../measure.js";
import type { Result } from "../result.js";

const micros = (us: number): string => `${us.toFixed(2)} µs`;

async function overhead(
  name: string,
  calls: number,
  ours: () => Promise<unknown>,
  peer: () => Promise<unknown>,
): Promise<Result> {
  const each = (call: () => Promise<unknown>) => async (): Promise<number> => {
    const ms = await timeMs(async () => {
      for (let done = 0; done < calls; done++) await call();
    });
    return (1000 * ms) / calls;
  };
  const us = await interleave(9, { ours: each(ours), peer: each(peer) });
  return {
    case: name,
    ours: micros(us.ours),
    baseline: `${micros(us.peer)} (p-retry alone)`,
    figure: `${times(us.ours / us.peer)} the time`,
  };
}

async function schedule(): Promise<Result> {
  const calls = 200_000;
  let totalMs = 0;
  const { ms } = await interleave(9, {
    ms: () =>
      timeMs(() => {
        for (let call = 0; call < calls; call++) totalMs += delayFor(1 + (call % 30), { jitter: "full" });
      }),
  });
  if (!(totalMs > 0)) throw new Error("delayFor gave no delays.");
  const each = micros((1000 * ms) / calls);
  return { case: "delayFor, with jitter", ours: each, baseline: "none", figure: each };
}

const failsUntil = (last: number) => (attempt: number) => {
  if (attempt < last) throw new Error("busy");
};

export async function* run(): AsyncIterable<Result> {
  yield await schedule();
  yield await overhead(
    "retry, first attempt succeeds",
    50_000,
    () => retry(failsUntil(1)),
    () => pRetry(failsUntil(1)),
  );
  yield await overhead(
    "retry, 5 failures with no delay",
    200,
    () => retry(failsUntil(6), { base: 0 }),
    () => pRetry(failsUntil(6), { minTimeout: 0 }),
  );
  yield await overhead(
    "retry, 3 failures with delays of 5, 10 and 20 ms",
    3,
    () => retry(failsUntil(4), { base: 5 }),
    () => pRetry(failsUntil(4), { minTimeout: 5 }),
  );
}
