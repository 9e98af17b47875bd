import { isDeepStrictEqual } from "node:util";
import { Ledger, RequestCoordinator } from "../../src/index.js";
import { decline, timeOut } from "../suite/handlers.js";

/** What the world outside the ledger has seen: which handlers began, and what callers were told. */
export class History {
  started = new Set();
  told = new Map();

  copy() {
    return Object.assign(new History(), { started: new Set(this.started), told: new Map(this.told) });
  }

  /** Rejects only if the ledger could not store the request. */
  async run(ledger, id, execute) {
    const handler = () => (this.started.add(id), execute());
    try {
      const result = await new RequestCoordinator({ ledger }).run(id, { id }, handler);
      this.told.set(id, { state: "SUCCEEDED", result });
    } catch (error) {
      if (error.code === "DECLINED") this.told.set(id, { state: "FAILED", result: undefined });
      else if (error.code !== "ERR_OUTCOME_UNKNOWN") throw error;
    }
  }

  async accept(ledger, id) {
    await ledger.accept(id, { id });
    this.told.set(id, undefined);
  }

  async reconcile(ledger, id, result) {
    await ledger.reconcile(id, { result });
    this.told.set(id, { state: "SUCCEEDED", result });
  }

  /** The two promises: nothing acknowledged is lost, and no handler runs twice. Gives their breaches. */
  async breaches(dir, options = { fsync: false }) {
    const ledger = await Ledger.open(dir, options);
    const found = [];
    for (const [id, told] of this.told) {
      const record = ledger.get(id);
      const kept =
        record && (!told || isDeepStrictEqual({ state: record.state, result: record.result }, told));
      if (!kept) found.push(`${id} was lost`);
    }
    const coordinator = new RequestCoordinator({ ledger });
    const repeat = (id) => coordinator.run(id, { id }, () => found.push(`${id} ran twice`));
    await Promise.allSettled([...this.started].map(repeat));
    await ledger.close();
    return found;
  }
}

/** Every kind of write: lone, batched, past the padding, compacted, and after a clean reopening. */
export async function workload(dir, history) {
  const session = async (use) => {
    const ledger = await Ledger.open(dir);
    await use(ledger).finally(() => ledger.close());
  };
  await session(async (ledger) => {
    await history.run(ledger, "paid", () => ({ receipt: "é".repeat(400) }));
    await history.run(ledger, "declined", decline);
    await history.accept(ledger, "queued");
    await history.run(ledger, "lost", timeOut);
    await history.reconcile(ledger, "lost", "found");
    await Promise.all(
      [1, 2, 3, 4, 5].map((n) => history.run(ledger, `batch${n}`, () => "x".repeat(n * 300))),
    );
    await Promise.all([history.run(ledger, "during", () => 1), ledger.compact()]);
    await history.run(ledger, "queued", () => 2);
  });
  await session((ledger) => history.run(ledger, "reopened", () => "y".repeat(1500)));
}
