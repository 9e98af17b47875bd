import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, launch, makeServerDirectory, stop } from "./server.js";

/** A server of its own, with PostgreSQL's default settings unless others are given. */
export class Postgres {
  /** The superuser's, to the database "postgres". */
  readonly url: string;
  readonly #dir = makeServerDirectory();
  readonly #settings: Record<string, string | number>;
  #child: ChildProcess | undefined;

  private constructor(password: string, port: number, settings: Record<string, string>) {
    this.url = `postgres://postgres:${password}@127.0.0.1:${port}/postgres`;
    this.#settings = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
  }

  static async start(settings: Record<string, string> = {}): Promise<Postgres> {
    const password = randomUUID();
    const server = new Postgres(password, await freePort(), settings);
    writeFileSync(join(server.#dir, "password"), password);
    const login = ["--username=postgres", "--auth=password", "--pwfile=password"];
    await launch("initdb", ["--pgdata=data", "--encoding=UTF8", "--no-sync", ...login], server.#dir);
    await server.resume();
    return server;
  }

  /** A streaming standby. Its name for `synchronous_standby_names` is "walreceiver". */
  async startStandby(): Promise<Postgres> {
    const standby = new Postgres(new URL(this.url).password, await freePort(), {});
    const copy = ["--pgdata=data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync"];
    await launch("pg_basebackup", [...copy, `--dbname=${this.url}`], standby.#dir);
    await standby.resume();
    return standby;
  }

  /** A crash writes nothing more, so what had not been flushed is lost. */
  async halt(how: "cleanly" | "crash" = "cleanly"): Promise<void> {
    await stop(this.#child, how === "crash" ? "SIGQUIT" : "SIGINT");
  }

  async resume(): Promise<void> {
    const settings = Object.entries(this.#settings).map(([name, value]) => `--${name}=${value}`);
    this.#child = await launch("postgres", ["-D", "data", ...settings], this.#dir, /ready to accept/);
  }

  async close(): Promise<void> {
    await this.halt("crash");
    rmSync(this.#dir, { recursive: true, force: true });
  }
}
