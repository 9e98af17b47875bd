import { scratch } from "@x/test-kit";
import fc from "fast-check";
import { expect, it } from "vitest";
import { Ledger, RequestCoordinator } from "../src/index.js";
import { restore } from "./support/disk.js";
import { stall } from "./support/scratch.js";

const TTL_MS = 100;
const IDS = ["a", "ab", '"\\', "é\n\ud800"];

/** The rules, written for a Map. Each method gives what the call should come to. */
class Model {
  time = 0;
  records = new Map();
  payloads = new Map();

  tick(ms) {
    this.time += ms;
    for (const { id, state, updatedAt } of this.records.values()) {
      if (["SUCCEEDED", "FAILED"].includes(state) && updatedAt + TTL_MS <= this.time) this.records.delete(id);
    }
  }

  move(id, from, state, result) {
    if (this.records.get(id)?.state !== from) return "ERR_LEDGER_STATE";
    Object.assign(this.records.get(id), { state, result, updatedAt: this.time });
    return state;
  }

  accept(id, payload) {
    if (!this.records.has(id)) {
      this.records.set(id, { id, state: "ACCEPTED", createdAt: this.time, updatedAt: this.time });
      this.payloads.set(id, payload);
    }
    return this.payloads.get(id) === payload ? this.records.get(id).state : "ERR_REQUEST_CONFLICT";
  }

  run(id, payload, ending, result) {
    const before = this.accept(id, payload);
    if (before === "ERR_REQUEST_CONFLICT") return [0, before];
    this.move(id, "ACCEPTED", ending, ending === "SUCCEEDED" ? result : undefined);
    const record = this.records.get(id);
    const outcome = {
      SUCCEEDED: { result: record.result },
      FAILED: "ERR_REQUEST_FAILED",
      ACCEPTED: "NOT_SENT",
      RUNNING: "ERR_IN_PROGRESS",
    }[record.state];
    return [before === "ACCEPTED" ? 1 : 0, outcome ?? "ERR_OUTCOME_UNKNOWN"];
  }

  forget(id) {
    const state = this.records.get(id)?.state;
    return state === "RUNNING" || state === "UNKNOWN" ? "ERR_LEDGER_STATE" : this.records.delete(id);
  }

  interrupt() {
    for (const id of this.records.keys()) this.move(id, "RUNNING", "UNKNOWN");
  }
}

const codeOf = (error) => error.code ?? error;
const stateOf = (promise) => promise.then(({ state }) => state, codeOf);

const changes = {
  accept: (ledger, model, { id, payload }) => [ledger.accept(id, payload), model.accept(id, payload)],
  start: (ledger, model, { id }) => [ledger.markRunning(id), model.move(id, "ACCEPTED", "RUNNING")],
  succeed: (ledger, model, { id, result }) => [
    ledger.succeed(id, result),
    model.move(id, "RUNNING", "SUCCEEDED", result),
  ],
  fail: (ledger, model, { id }) => [ledger.fail(id, "no"), model.move(id, "RUNNING", "FAILED")],
  doubt: (ledger, model, { id }) => [ledger.markUnknown(id), model.move(id, "RUNNING", "UNKNOWN")],
  confirm: (ledger, model, { id, result }) => [
    ledger.reconcile(id, { result }),
    model.move(id, "UNKNOWN", "SUCCEEDED", result),
  ],
  free: (ledger, model, { id }) => [
    ledger.reconcile(id, { notExecuted: true }),
    model.move(id, "UNKNOWN", "ACCEPTED"),
  ],
  deny: (ledger, model, { id }) => [
    ledger.reconcile(id, { error: "no" }),
    model.move(id, "UNKNOWN", "FAILED"),
  ],
};

const commands = {
  async change({ ledger, model }, step) {
    const [actual, expected] = changes[step.change](ledger, model, step);
    expect(await stateOf(actual)).toBe(expected);
  },
  async run({ ledger, model }, { id, payload, ending, result }) {
    let runs = 0;
    const error = {
      FAILED: {},
      UNKNOWN: { code: "ECONNRESET" },
      ACCEPTED: { code: "NOT_SENT", notExecuted: true },
    }[ending];
    const execute = () => (runs++, error ? Promise.reject(error) : result);
    const call = () =>
      new RequestCoordinator({ ledger }).run(id, payload, execute).then((result) => ({ result }), codeOf);
    const [first, duplicate] = await Promise.all([call(), call()]);
    expect([runs, first]).toEqual(model.run(id, payload, ending, result));
    expect(duplicate).toEqual(first);
  },
  async forget({ ledger, model }, { id }) {
    expect(await ledger.forget(id).catch(codeOf)).toBe(model.forget(id));
  },
  tick: ({ model }, { ms }) => model.tick(ms),
  compact: ({ ledger }) => ledger.compact(),
  async reopen(world) {
    await world.ledger.close();
    world.model.interrupt();
    world.ledger = await Ledger.open(world.dir, world.options);
  },
  async depose(world, { result }) {
    const deposed = world.ledger;
    stall(world.dir);
    world.model.interrupt();
    world.ledger = await Ledger.open(world.dir, world.options);
    expect(await stateOf(result ? deposed.accept("late") : deposed.compact())).toBe("ERR_LEDGER_WRITE");
    await deposed.close();
  },
};

const steps = fc.array(
  fc.record({
    command: fc.constantFrom(...Object.keys(commands), "run", ...Array(8).fill("change")),
    change: fc.constantFrom(...Object.keys(changes), "accept", "start"),
    id: fc.constantFrom(...IDS.slice(0, 3), ...IDS.slice(2)),
    payload: fc.constantFrom(1, 1, 1, 2),
    ending: fc.constantFrom("SUCCEEDED", "FAILED", "UNKNOWN", "ACCEPTED"),
    result: fc
      .jsonValue({ maxDepth: 2, stringUnit: "binary" })
      .map((value) => JSON.parse(JSON.stringify(value))),
    ms: fc.constantFrom(1, TTL_MS - 1, TTL_MS),
  }),
  { maxLength: 60, size: "max" },
);

it("behaves as a Map would, through expiry, compaction, reopening and takeover", async () => {
  const dir = scratch();
  const essence = (record) =>
    record && { ...record, fingerprint: undefined, error: undefined, reason: undefined };
  const property = fc.asyncProperty(steps, async (steps) => {
    restore(dir, {});
    const model = new Model();
    const options = { fsync: false, ttlMs: TTL_MS, now: () => model.time };
    const world = { dir, model, options, ledger: await Ledger.open(dir, options) };
    try {
      for (const step of steps) {
        await commands[step.command](world, step);
        for (const view of [world.ledger, await Ledger.read(dir, options)]) {
          expect(view.list().map(essence)).toEqual([...model.records.values()]);
          expect(essence(view.get(step.id))).toEqual(model.records.get(step.id));
        }
      }
    } finally {
      await world.ledger.close();
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
