import { randomUUID } from "node:crypto";
import { Ledger, RequestCoordinator } from "@x/ledger";
import { timeMs } from "../measure.js";

export interface Runner {
  run(id: string, payload: object, execute: () => object): Promise<unknown>;
  close(): Promise<void>;
}

/** 200 bytes as JSON. */
const RESULT = { status: "paid", amount: 1999, receipt: "r".repeat(156) };

export async function ledgerRunner(dir: string): Promise<Runner> {
  const ledger = await Ledger.open(dir);
  const coordinator = new RequestCoordinator({ ledger });
  return {
    run: (id, payload, execute) => coordinator.run(id, payload, execute),
    close: () => ledger.close(),
  };
}

/** Makes `count` requests, `width` at a time, closes the runner and gives the requests per second. */
export async function drive(runner: Runner, count: number, width: number): Promise<number> {
  let next = 0;
  const client = async (): Promise<void> => {
    while (next < count) await runner.run(randomUUID(), { customer: next++, currency: "EUR" }, () => RESULT);
  };
  const ms = await timeMs(() => Promise.all(Array.from({ length: width }, client)));
  await runner.close();
  return (1000 * count) / ms;
}
