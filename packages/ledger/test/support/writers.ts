import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratch } from "@x/test-kit";
import { expect, onTestFinished, vi } from "vitest";
import { History } from "./history.js";

const WRITER = fileURLToPath(new URL("writer.js", import.meta.url));
const parse = (output) =>
  output
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Processes that run writer.js, and all that they have told. */
export class Writers {
  #journal = join(scratch(), "journal");

  /** What they tell goes to a file, so that it outlives them and never makes them wait. */
  start(job) {
    const output = openSync(this.#journal, "a");
    const child = spawn(process.execPath, [WRITER, JSON.stringify(job)], {
      stdio: ["ignore", output, "inherit"],
    });
    closeSync(output);
    const exited = once(child, "exit");
    const kill = () => (child.kill("SIGKILL"), exited);
    onTestFinished(kill);
    return { child, kill };
  }

  events(kind) {
    return parse(readFileSync(this.#journal, "utf8")).filter(([each]) => !kind || each === kind);
  }

  async progress() {
    const { length } = this.events("told");
    await vi.waitFor(() => expect(this.events("told").length).toBeGreaterThan(length), {
      timeout: 30_000,
      interval: 2,
    });
  }
}

/** Runs one to its end, and gives what it told. `prefix` wraps the command. */
export function runWriter(job, prefix = []) {
  const [command, ...args] = [...prefix, process.execPath, WRITER, JSON.stringify(job)];
  return parse(execFileSync(command, args, { encoding: "utf8", timeout: 50_000 }));
}

export function historyOf(events, history = new History()) {
  for (const [kind, id, result] of events) {
    if (kind === "told") history.told.set(id, { state: "SUCCEEDED", result });
    if (kind !== "started") continue;
    expect(history.started.has(id), `${id} ran twice`).toBe(false);
    history.started.add(id);
  }
  return history;
}
