import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";
import { acquire, withLock } from "../dist/index.js";

let lock;

const orders = {
  async acquire(path, options, at = 0) {
    await setTimeout(Math.max(0, at - Date.now()));
    lock = await acquire(path, options);
    return { token: lock.token };
  },
  async release() {
    await lock?.release();
    lock = undefined;
  },
  /** Sits in a child process, where no timer runs, until `file` exists. */
  block: (file) =>
    void execFileSync("sh", ["-c", 'until [ -e "$0" ] || [ ! -d "${0%/*}" ]; do sleep 0.02; done', file]),
  pretendPlatform: (value) => void Object.defineProperty(process, "platform", { value }),
  check: () => lock.assertHeld(),
  async awaitLoss() {
    if (!lock.signal.aborted) await once(lock.signal, "abort");
    throw lock.signal.reason;
  },
  /** Loses an update whenever two processes are inside at once. */
  async count(path, file, times) {
    const increment = async ({ token }) => {
      const tokens = readFileSync(file, "utf8");
      await setImmediate();
      writeFileSync(file, `${tokens}${token}\n`);
    };
    for (let i = 0; i < times; i++) await withLock(path, increment, { timeoutMs: Infinity });
  },
  /** Takes and releases the lock for ever, noting each token. */
  async churn(path, file, staleMs) {
    for (;;) {
      const { token, release } = await acquire(path, { staleMs, timeoutMs: Infinity });
      appendFileSync(file, `${token}\n`);
      await release();
      await setTimeout(1);
    }
  },
};

process.on("message", async ({ order, args }) => {
  try {
    process.send((await orders[order](...args)) ?? {});
  } catch (error) {
    process.send({ code: error.code });
  }
});
process.send({});
