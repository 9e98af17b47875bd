import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratch } from "@x/test-kit";
import { onTestFinished } from "vitest";

/** A path for a lock, in a directory that is removed when the test ends. */
export const lockPath = () => join(scratch(), "work.lock");

/** Makes the last heartbeat look `ms` old. */
export function age(path, ms) {
  const then = new Date(Date.now() - ms);
  utimesSync(path, then, then);
}

export function plant(path, ...names) {
  mkdirSync(path);
  for (const name of names) writeFileSync(join(path, name), "");
}

/** Starts a process that obeys the orders of worker.js. `prefix` wraps the command. */
export async function startWorker(prefix = []) {
  const [command, ...args] = [
    ...prefix,
    process.execPath,
    fileURLToPath(new URL("worker.js", import.meta.url)),
  ];
  const child = spawn(command, args, { stdio: ["ignore", "inherit", "inherit", "ipc"] });
  const exited = once(child, "exit");
  const kill = () => (child.kill("SIGKILL"), exited);
  onTestFinished(kill);
  await once(child, "message");
  const ask = async (order, ...args) => {
    child.send({ order, args });
    return (await once(child, "message"))[0];
  };
  return { child, ask, kill, exited };
}

export function startWorkers(count) {
  return Promise.all(Array.from({ length: count }, () => startWorker()));
}
