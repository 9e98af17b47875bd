import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Order } from "./worker.js";

/** Sends an order to every process, and gives how many times they got the lock in all. */
export type Crew = (order: Order) => Promise<number>;

async function sumReplies(workers: ChildProcess[]): Promise<number> {
  const replies = await Promise.all(workers.map((worker) => once(worker, "message")));
  return replies.reduce((sum, [count]) => sum + (count as number), 0);
}

export async function withCrew<T>(size: number, use: (crew: Crew) => Promise<T>): Promise<T> {
  const workers = Array.from({ length: size }, () => fork(new URL("worker.ts", import.meta.url)));
  try {
    await sumReplies(workers);
    return await use((order) => {
      for (const worker of workers) worker.send(order);
      return sumReplies(workers);
    });
  } finally {
    for (const worker of workers) worker.kill();
  }
}
