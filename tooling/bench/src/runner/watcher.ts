import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import type { RunnerEvent } from "@x/runner";
import { BIN } from "../sync/command.js";

const PROBE = fileURLToPath(new URL("probe.cjs", import.meta.url));

export interface Sample {
  heapMb: number;
  rssMb: number;
  descriptors: number;
}

/** A running `forge-sync watch`. */
export class Watcher {
  readonly samples: Sample[] = [];
  readonly #child: ChildProcess;
  readonly #lines: AsyncIterator<string>;
  readonly #closed: Promise<unknown>;

  constructor(config: string, env: Record<string, string>) {
    const args = ["--expose-gc", "--require", PROBE, BIN, "watch", "--config", config, "--log", "json"];
    this.#child = spawn(process.execPath, args, {
      env: { PATH: process.env.PATH, ...env },
      stdio: ["ignore", "pipe", "inherit", "pipe"],
    });
    this.#closed = once(this.#child, "exit");
    this.#lines = createInterface(this.#child.stdio[1] as Readable)[Symbol.asyncIterator]();
    createInterface(this.#child.stdio[3] as Readable).on("line", (line) =>
      this.samples.push(JSON.parse(line) as Sample),
    );
  }

  /** The events up to the end of the next round. */
  async round(): Promise<RunnerEvent[]> {
    const events: RunnerEvent[] = [];
    while (events.at(-1)?.event !== "round") {
      const line = await this.#lines.next();
      if (line.done) throw new Error("watch ended by itself.");
      events.push(JSON.parse(line.value) as RunnerEvent);
    }
    return events;
  }

  sample(): void {
    this.#child.kill("SIGUSR2");
  }

  /** Gives the exit code. */
  async end(signal: "SIGTERM" | "SIGKILL"): Promise<number | null> {
    this.#child.kill(signal);
    await this.#closed;
    return this.#child.exitCode;
  }
}
