import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";

const BIN = fileURLToPath(new URL("../node_modules/@x/cli/bin/forge-sync.js", import.meta.url));

/** The scopes that the manual tells users to give a token. */
export const SCOPES = ["read:issue", "read:repository"];

/** Somebody who runs the built command against one server, with a home directory of their own. */
export function newUser({ token, apiUrl, caFile }) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "real-gitea-user-")));
  const env = { PATH: process.env.PATH, HOME: home, TOKEN: token, NODE_EXTRA_CA_CERTS: caFile };
  const host = new URL(apiUrl).hostname;
  const dir = join(home, "mirror");

  const run = (...args) =>
    new Promise((resolve) => {
      execFile(process.execPath, [BIN, ...args], { cwd: home, env }, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      );
    });

  /** Requires exit 0, and gives stdout. */
  async function print(...args) {
    const { code, stdout, stderr } = await run(...args);
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }

  /** `more` are further lines of the entry. Each mirror is put below `OWNER` in the home directory. */
  function syncWildcard(owner, ...more) {
    const entry = { gitea: `${owner}/*`, host, api_url: apiUrl, token_env: "TOKEN", dir: `~/${owner}` };
    const lines = Object.entries(entry).map(([key, value]) => `${key} = "${value}"`);
    writeFileSync(join(home, "config.toml"), ["[[mirror]]", ...lines, ...more].join("\n"));
    return run("sync", "--config", join(home, "config.toml"));
  }

  return {
    home,
    dir,
    run,
    print,
    syncWildcard,
    json: async (...args) => JSON.parse(await print(...args, "--json")),
    /** Mirrors a repository into `dir`. */
    sync: (path, ...flags) =>
      run("gitea", host, path, dir, "--api-url", apiUrl, "--token-env", "TOKEN", ...flags),
    goneReason: (bundle) =>
      JSON.parse(readFileSync(join(dir, bundle, "sync-meta.json"), "utf8")).gone?.reason,
    remove: () => rmSync(home, { recursive: true, force: true }),
  };
}
