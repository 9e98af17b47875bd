// These run in this process, with a transport that only counts, since the mistake points at a public server.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "@x/config";
import { syncAll } from "@x/runner";
import { scratch } from "@x/test-kit";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { mirrorCommand } from "../src/commands/mirror.js";
import { correctedCommand } from "../src/correction.js";
import { FORGES } from "../src/forges.js";
import { run } from "./cli.js";

const API_URL = "https://127.0.0.1:1/company/api";

/** A mirror of acme/widgets at `API_URL`, in `all/widgets`. */
function setUp(forge) {
  const root = scratch();
  const dir = join(root, "all/widgets");
  const host = forge.check.host && "localhost";
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const time = "2024-01-01T00:00:00Z";
  const manifest = {
    ...{
      schema_version: 1,
      program_version: "0.0.0",
      state: "complete",
      started_at: time,
      cursor: {},
      counts: {},
    },
    ...{ provider: forge.name, identity: `${host ? `${host}/` : ""}acme/widgets`, api_url: API_URL },
    project: { id: 1, created_at: time },
  };
  writeFileSync(join(dir, "manifest.json"), JSON.stringify(manifest));
  vi.stubEnv("TOKEN", "company-token");
  onTestFinished(() => void vi.unstubAllEnvs());
  const transport = vi.fn(() => Promise.reject(new Error("No request is expected.")));
  const entry = (project, into, hostLine = host ? `host = "${host}"` : "") =>
    `[[mirror]]\n${forge.name} = "${project}"\ndir = "${root}/${into}"\ntoken_env = "TOKEN"\n${hostLine}\n`;
  function sync(text) {
    writeFileSync(join(root, "config.toml"), text);
    return syncAll(loadConfig(join(root, "config.toml"), { forges: FORGES }), { forges: FORGES, transport });
  }
  return { root, dir, host, transport, entry, sync };
}

describe.each(FORGES)("$name without its address", (forge) => {
  test.each([
    ["--token-env", { tokenEnv: "TOKEN" }],
    ["--token-command", { tokenCommand: "echo company-token" }],
  ])("is refused before any request with %s, and the command is corrected", async (flag, login) => {
    const { dir, host, transport } = setUp(forge);
    const offline = {
      ...forge,
      connect: (settings, options) => forge.connect(settings, { ...options, transport }),
    };
    const given = { host, project: "acme/widgets", dir, ...login };
    const error = await mirrorCommand(offline, given).catch((thrown) => thrown);
    expect(transport).not.toHaveBeenCalled();
    expect(error.message).toContain(`on ${API_URL}, not on ${forge.defaultApiUrl(given)}`);
    const typed = [forge.name, ...(host ? [host] : []), "acme/widgets", dir, flag, "X"];
    expect(correctedCommand(error, typed)).toBe(`forge-sync ${typed.join(" ")} --api-url ${API_URL}`);
  });

  test.each([
    ["acme/widgets", "all/widgets"],
    ["acme/*", "all"],
  ])("is refused before any request as the entry %s, and the key is given", async (project, into) => {
    const { transport, entry, sync } = setUp(forge);
    expect(await sync(entry(project, into))).toMatchObject([
      { outcome: "refused", failure: { hint: `Add to its entry: api_url = "${API_URL}"` } },
    ]);
    expect(transport).not.toHaveBeenCalled();
  });

  test("is refused as a new entry whose token another entry uses for that address", async () => {
    const { root, transport, entry, sync } = setUp(forge);
    writeFileSync(join(root, "all/notes.txt"), "This keeps the first entry from making a request.");
    const [, result] = await sync(
      `${entry("acme/a", "all")}api_url = "${API_URL}"\n${entry("acme/b", "new")}`,
    );
    expect(result).toMatchObject({ outcome: "refused", failure: { hint: expect.stringContaining(API_URL) } });
    expect(transport).not.toHaveBeenCalled();
  });
});

describe.each(FORGES.filter(({ check }) => check.host))("$name without its host", (forge) => {
  test.each([
    ["acme/widgets", "all/widgets", "localhost acme/widgets"],
    ["acme/widgets", "new", "HOST acme/widgets"],
    ["127.0.0.1/acme/widgets", "new", "127.0.0.1 acme/widgets"],
  ])("corrects %s into %s", async (project, into, meant) => {
    const dir = join(setUp(forge).root, into);
    const name = forge.aliases?.[0] ?? forge.name;
    const { code, stderr } = await run([name, "--token-env", "TOKEN", project, dir]);
    expect(code).toBe(2);
    expect(stderr).toContain(`Run: forge-sync ${name} --token-env TOKEN ${meant} ${dir}\n`);
  });

  test("gives the key for an entry", async () => {
    const { entry, sync } = setUp(forge);
    await expect(sync(entry("acme/*", "all", ""))).rejects.toMatchObject({
      hint: 'Add the server: host = "localhost"',
    });
  });
});
