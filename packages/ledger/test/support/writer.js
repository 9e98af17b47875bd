// A process that makes requests. On standard output it tells what a caller or a bank would have seen.
import { writeSync } from "node:fs";
import { Ledger, RequestCoordinator } from "../../dist/index.js";

const {
  dir,
  options,
  width = 1,
  count = Infinity,
  prefix = "r",
  compactEvery,
  leaveOpen,
} = JSON.parse(process.argv[2]);
const tell = (...event) => writeSync(1, `${JSON.stringify(event)}\n`);
let next = 0;

async function client(ledger) {
  const coordinator = new RequestCoordinator({ ledger });
  while (next < count) {
    const number = next++;
    const id = `${prefix}${number}`;
    let ran = false;
    const execute = () => {
      ran = true;
      tell("started", id);
      return `${process.pid} ${"x".repeat(300)}`;
    };
    try {
      const result = await coordinator.run(id, { id }, execute);
      if (ran) tell("told", id, result);
    } catch (error) {
      if (error.code !== "ERR_OUTCOME_UNKNOWN") throw error;
    }
    if (ran && number % compactEvery === 0) await ledger.compact();
  }
}

do {
  let ledger;
  try {
    ledger = await Ledger.open(dir, options);
    const outcomes = await Promise.allSettled(Array.from({ length: width }, () => client(ledger)));
    const failure = outcomes.find(({ status }) => status === "rejected");
    if (failure) throw failure.reason;
  } catch (error) {
    tell("error", error.code, error.cause?.code);
    if (error.cause?.code !== "ERR_LOCK_LOST" && error.cause?.code !== "ENOENT") break;
  } finally {
    if (!leaveOpen) await ledger?.close();
  }
} while (next < count);
