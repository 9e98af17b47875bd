import { execFile, spawn, type ChildProcess } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { loopbackCertificate } from "@x/test-forge";
import { GiteaApi } from "./api.js";
import { findGitea } from "./program.js";
import { iniText, loopbackSettings, type Settings } from "./settings.js";

const ADMIN = "sample-admin";

export interface GiteaOptions {
  /** Default: what `findGitea` gives. */
  program?: string;
  /** Serve HTTPS, with the test forges' certificate. Default: false. */
  tls?: boolean;
  /** Laid over the defaults, such as `{ api: { MAX_RESPONSE_ITEMS: 5 } }`. */
  settings?: Settings;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A Gitea process, with everything that it stores in one temporary directory. */
export class Gitea {
  /** Calls the API as the administrator. */
  readonly api: GiteaApi;
  readonly dir: string;
  readonly #program: string;
  readonly #settings: Settings;
  #process: ChildProcess | undefined;
  readonly #kill = (): void => void this.#process?.kill("SIGKILL");

  constructor(program: string, dir: string, api: GiteaApi, settings: Settings) {
    this.#program = program;
    this.#settings = settings;
    this.dir = dir;
    this.api = api;
  }

  /** Writes `app.ini` for this scheme, which takes effect at the next `serve`. */
  async configure(scheme: "http" | "https"): Promise<void> {
    const { access } = this.api;
    access.origin = access.origin.replace(/^\w+/, scheme);
    await writeFile(
      join(this.dir, "app.ini"),
      iniText(loopbackSettings(this.dir, access.origin), this.#settings),
    );
  }

  /** Runs one of Gitea's own commands, such as `dump-repo`, and gives what it printed. */
  async command(...args: string[]): Promise<string> {
    const { stdout } = await promisify(execFile)(this.#program, this.#arguments(args), { env: this.#env });
    return stdout;
  }

  /** Starts the server, again if it was stopped, and resolves once it answers. */
  async serve(): Promise<void> {
    const child = spawn(this.#program, this.#arguments(["web"]), { env: this.#env });
    this.#process = child;
    process.once("exit", this.#kill);
    let log = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += String(text)));
    await once(child, "spawn");
    while (!(await this.api.get("version").catch(() => undefined))) {
      if (!this.#isRunning) throw new Error(`Gitea stopped before it answered:\n${log}`);
      await setTimeout(200);
    }
  }

  /** Kills the server. SQLite keeps all that was committed. */
  async stop(): Promise<void> {
    process.off("exit", this.#kill);
    if (!this.#process || !this.#isRunning) return;
    this.#kill();
    await once(this.#process, "exit");
  }

  /** Copies the database of an idle server. The function that it gives restarts the server on that copy. */
  async backUpDatabase(): Promise<() => Promise<void>> {
    const database = join(this.dir, "database");
    const copy = await mkdtemp(`${database}-`);
    await cp(database, copy, { recursive: true });
    return async () => {
      await this.stop();
      await rm(database, { recursive: true });
      await cp(copy, database, { recursive: true });
      await this.serve();
    };
  }

  /** Stops the server and removes its directory. */
  async close(): Promise<void> {
    await this.stop();
    // A git process that the server started can still be writing there.
    await rm(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }

  get #isRunning(): boolean {
    return this.#process?.exitCode === null && this.#process.signalCode === null;
  }

  /** Nothing else is passed on, so that neither a proxy nor the user's git configuration has a say. */
  get #env(): NodeJS.ProcessEnv {
    return { PATH: process.env.PATH, TMPDIR: this.dir, HOME: this.dir, USER: userInfo().username };
  }

  #arguments(args: string[]): string[] {
    return ["--work-path", this.dir, "--config", join(this.dir, "app.ini"), ...args];
  }
}

/** Installs a new Gitea with one administrator, and serves it on a free port. */
export async function startGitea(options: GiteaOptions = {}): Promise<Gitea> {
  const { program = findGitea(), tls = false, settings = {} } = options;
  if (program === undefined) throw new Error("There is no Gitea. Put it on PATH, or set REAL_GITEA.");
  const dir = await mkdtemp(join(tmpdir(), "real-gitea-"));
  const origin = `http://127.0.0.1:${await freePort()}`;
  const password = randomBytes(12).toString("hex");
  const api = new GiteaApi({ origin, login: ADMIN, password, caFile: join(dir, "ca.pem") });
  const gitea = new Gitea(program, dir, api, settings);
  try {
    const certificate = await loopbackCertificate();
    for (const name of ["ca", "cert", "key"] as const)
      await writeFile(join(dir, `${name}.pem`), certificate[name]);
    await gitea.configure(tls ? "https" : "http");
    await mkdir(join(dir, "database"));
    await gitea.command("migrate");
    const account = ["--username", ADMIN, "--password", password, "--email", `${ADMIN}@example.com`];
    await gitea.command("admin", "user", "create", "--admin", "--must-change-password=false", ...account);
    await gitea.serve();
    return gitea;
  } catch (error) {
    await gitea.close();
    throw error;
  }
}
