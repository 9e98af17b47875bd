import { randomUUID } from "node:crypto";
import { Ledger, RequestCoordinator, type AnyLedger } from "@x/ledger";
import { timeMs } from "../measure.js";

export interface Runner {
  run(id: string, payload: object, execute: () => object): Promise<unknown>;
  close(): Promise<void>;
}

/** 200 bytes as JSON. */
export const RESULT = { status: "paid", amount: 1999, receipt: "r".repeat(156) };

export async function ledgerRunner(dir: string): Promise<Runner> {
  return runnerOn(await Ledger.open(dir));
}

export function runnerOn(ledger: AnyLedger & { close(): Promise<void> }): Runner {
  const coordinator = new RequestCoordinator({ ledger });
  return {
    run: (id, payload, execute) => coordinator.run(id, payload, execute),
    close: () => ledger.close(),
  };
}

export interface Load {
  /** Default: a new one each time. */
  idOf?: (n: number) => string;
  /** Default: one that returns at once. */
  execute?: () => object;
}

/** Makes `count` requests, `width` at a time, closes the runner and gives the requests per second. */
export async function drive(runner: Runner, count: number, width: number, load: Load = {}): Promise<number> {
  const { idOf = () => randomUUID(), execute = () => RESULT } = load;
  let next = 0;
  const client = async (): Promise<void> => {
    while (next < count) await runner.run(idOf(next), { customer: next++, currency: "EUR" }, execute);
  };
  const ms = await timeMs(() => Promise.all(Array.from({ length: width }, client)));
  await runner.close();
  return (1000 * count) / ms;
}
