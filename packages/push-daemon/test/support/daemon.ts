import { existsSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { at, bare, eventually, fresh, hook, put } from "./git.js";

/** A clock whose waits end only when the test says so. */
function manualClock() {
  const sleepers = new Set<() => void>();
  return {
    now: () => Date.UTC(2030, 0, 1),
    sleep: (_ms, signal) =>
      new Promise<void>((resolve, reject) => {
        sleepers.add(resolve);
        signal.addEventListener("abort", () => {
          sleepers.delete(resolve);
          reject(signal.reason);
        });
      }),
    asleep: () => eventually(() => expect(sleepers.size).toBe(1)),
    async wake() {
      await this.asleep();
      for (const resolve of sleepers) resolve();
      sleepers.clear();
    },
  };
}

/** Starts a daemon and records its events. */
export function start(repo, options) {
  const clock = manualClock();
  const daemon = repo.startPushDaemon({ clock, ...options });
  const events = [];
  for (const name of ["push", "retry", "error", "stopped"]) {
    daemon.on(name, (detail) => events.push({ name, ...detail }));
  }
  const named = (name) => events.filter((event) => event.name === name);
  const seen = async (name, count = 1) => {
    await eventually(() => expect(named(name).length).toBeGreaterThanOrEqual(count));
    return named(name)[count - 1];
  };
  return { daemon, clock, events, named, seen };
}

export async function pair() {
  return { repo: await fresh(), remote: bare() };
}

/** Holds each push in the remote's hook until `open` is called. */
export function gate(remote, then = "") {
  hook(
    remote,
    "pre-receive",
    `echo $$ >> "${at("entered")}"
while [ -d "${at()}" ] && [ ! -e "${at("open")}" ]; do sleep 0.02; done
${then}`,
  );
  const pids = () =>
    (existsSync(at("entered")) ? readFileSync(at("entered"), "utf8") : "").match(/\d+/g) ?? [];
  return {
    pids,
    entered: () => eventually(() => expect(pids()).not.toEqual([])),
    open: () => put(at("open"), ""),
  };
}
