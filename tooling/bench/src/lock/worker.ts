import { setTimeout } from "node:timers/promises";
import { contenders, type ContenderName, type Release } from "./contenders.js";

export type Order =
  | { do: "race"; name: ContenderName; path: string; at: number }
  | { do: "contend"; name: ContenderName; path: string; forMs: number }
  | { do: "release" };

const HOLD_MS = 0.1;
let held: Release | undefined;

/** Gives the number of times that it got the lock. */
async function obey(order: Order): Promise<number> {
  if (order.do === "release") {
    // One of two holders finds the lock gone.
    await held?.().catch(() => undefined);
    held = undefined;
    return 0;
  }
  const contender = contenders[order.name];
  if (order.do === "race") {
    await setTimeout(Math.max(0, order.at - Date.now()));
    held = await contender.attempt(order.path);
    return held ? 1 : 0;
  }
  let count = 0;
  for (const end = performance.now() + order.forMs; performance.now() < end; count++) {
    const release = await contender.wait(order.path);
    for (const until = performance.now() + HOLD_MS; performance.now() < until;);
    await release();
    await setTimeout(1);
  }
  return count;
}

process.on("message", (order: Order) => void obey(order).then((count) => process.send?.(count)));
process.send?.(0);
