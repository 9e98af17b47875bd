import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { GitHubProject } from "@x/test-forge";
import { timeMs } from "../measure.js";
import { BIN } from "../sync/command.js";

const PARSE_BUNDLES = fileURLToPath(new URL("parse-bundles.js", import.meta.url));

/** The built CLI with a home directory of its own. Times are those of whole processes. */
export class Cli {
  readonly #scratch: string;

  constructor(scratch: string) {
    this.#scratch = scratch;
  }

  #node(args: string[], env: NodeJS.ProcessEnv = {}): Promise<{ stdout: string; stderr: string }> {
    return promisify(execFile)(process.execPath, args, {
      env: { HOME: this.#scratch, ...env },
      maxBuffer: 2 ** 30,
    });
  }

  /** Gives the mirror's directory. */
  async sync({ forge, path }: GitHubProject): Promise<string> {
    const dir = join(this.#scratch, path.replace("/", "-"));
    const access = ["--api-url", forge.apiUrl, "--token-env", "TOKEN", "--no-pacing", "--concurrency", "16"];
    await this.#node([BIN, "github", path, dir, ...access], {
      TOKEN: forge.token,
      NODE_EXTRA_CA_CERTS: forge.caFile,
    });
    return dir;
  }

  /** Runs a command that must print something. Gives its stderr. */
  async run(args: string[]): Promise<string> {
    const { stdout, stderr } = await this.#node([BIN, ...args]);
    if (stdout === "") throw new Error(`forge-sync ${args.join(" ")} printed nothing.`);
    return stderr;
  }

  time(args: string[]): Promise<number> {
    return timeMs(() => this.run(args));
  }

  timeBareNode(): Promise<number> {
    return timeMs(() => this.#node(["-e", "0"]));
  }

  timeParsing(dir: string): Promise<number> {
    return timeMs(() => this.#node([PARSE_BUNDLES, join(dir, "issues"), join(dir, "pulls")]));
  }

  clearCache(): void {
    rmSync(join(this.#scratch, ".cache"), { recursive: true, force: true });
  }
}
