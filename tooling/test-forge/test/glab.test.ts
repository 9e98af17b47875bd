import { execFile } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { setUpGlab } from "../src/index.js";
import { setUp } from "./client.js";

function run(glab, args, env = {}) {
  return new Promise((resolve) => {
    execFile(
      "glab",
      args,
      { cwd: "/", env: { ...process.env, ...glab.env, ...env } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

// The same expectations hold for the real programs, where these variables give their paths.
describe.each([
  ["1.53", "stand-in", undefined],
  ["1.33", "stand-in", undefined],
  ["1.53", "real", process.env.REAL_GLAB_1_53],
  ["1.33", "real", process.env.REAL_GLAB_1_33],
])("glab %s, %s", (version, sort, binary) => {
  const test = it.runIf(sort !== "real" || binary);
  const httpErrorCode = version === "1.33" ? 0 : 1;
  const start = async (options = {}) => {
    const context = await setUp("gitlab");
    const glab = setUpGlab(context.forge, { version, binary, ...options });
    return { ...context, glab, api: (...args) => run(glab, ["api", "--hostname", glab.hostname, ...args]) };
  };

  test("names its version", async () => {
    const { glab } = await start();
    expect((await run(glab, ["--version"])).stdout).toContain(` ${version}.0\n`);
  });

  test("prints the status, sorted headers in Go's casing and the untouched body", async () => {
    const { api } = await start();
    expect(await api("--include", "projects/acme%2Fwidgets/issues")).toEqual({
      code: 0,
      stderr: "",
      stdout: expect.stringMatching(
        /^HTTP\/1\.1 200 OK\nConnection: keep-alive\r\nContent-Length: 2\r\n.*\r\nEtag: W.*\r\nX-Next-Page: \r\nX-Page: 1\r\n.*\r\n\r\n\[\]$/s,
      ),
    });
  });

  test("joins pages into invalid JSON", async () => {
    const { api, project } = await start();
    project.seed({ issues: 101 });
    const { stdout } = await api("--paginate", "projects/acme%2Fwidgets/issues");
    expect(stdout.split("}][{")).toHaveLength(2);
  });

  test("follows a rename silently, with the token", async () => {
    const { api, project, forge } = await start();
    project.rename("acme/gadgets");
    expect(JSON.parse((await api("projects/acme%2Fwidgets")).stdout).path).toBe("gadgets");
    expect(forge.log.requests.map(({ headers }) => headers["private-token"])).toEqual([
      forge.token,
      forge.token,
    ]);
  });

  test("asks anonymously when logged out, unless the environment has a token", async () => {
    const { api, glab, forge } = await start({ token: null });
    expect(await api("user")).toEqual({
      code: httpErrorCode,
      stdout: '{"message":"401 Unauthorized"}',
      stderr: "glab: 401 Unauthorized (HTTP 401)\n",
    });
    expect((await run(glab, ["api", "user"], { GITLAB_TOKEN: forge.token })).stdout).toContain(forge.login);
  });

  test.each([
    [{ status: 429, body: "Retry later\n" }, httpErrorCode, "Retry later\n", /^glab: HTTP 429\n$/],
    [{ status: 502, body: "<html>" }, httpErrorCode, "<html>", /^glab: HTTP 502\n$/],
    [{ status: 404, body: { error: "x" } }, httpErrorCode, '{"error":"x"}', /^glab: HTTP 404\n$/],
    [{ status: 400, body: { message: { a: 1 } } }, 1, "\n", /^json: cannot unmarshal object/],
    [{ network: "reset" }, 1, "\n", /^Get "https:.*": EOF\n$/],
    [{ network: "cut", body: "[1,2,3,4" }, 1, "[1,2\n", /^unexpected EOF\n$/],
  ])("reports %j", async (fault, code, stdout, stderr) => {
    const { api, forge } = await start();
    forge.inject(fault);
    expect(await api("user")).toEqual({ code, stdout, stderr: expect.stringMatching(stderr) });
    expect(forge.log.total).toBe(1);
  });

  test("turns a field into a POST unless the method is given", async () => {
    const { api, forge } = await start();
    await api("user", "-f", "a=b");
    await api("user", "-f", "a=b", "--method", "GET");
    expect(forge.log.requests.map(({ method, url }) => `${method} ${url}`)).toEqual([
      "POST /api/v4/user",
      "GET /api/v4/user?a=b",
    ]);
  });

  test("refuses a port in --hostname, and a placeholder outside a repository", async () => {
    const { api, glab, forge } = await start();
    expect((await run(glab, ["api", "--hostname", forge.host, "user"])).stderr).toContain("invalid hostname");
    expect((await api("projects/:id")).stderr).toContain("unable to expand placeholder");
    expect(forge.log.total).toBe(0);
  });

  test("minds the configuration's mode only in 1.53", async () => {
    const { api, glab } = await start();
    chmodSync(join(glab.env.GLAB_CONFIG_DIR, "config.yml"), 0o644);
    expect((await api("user")).code).toBe(version === "1.53" ? 2 : 0);
  });
});

it("records the stand-in's arguments and its telemetry and update variables", async () => {
  const glab = setUpGlab((await setUp("gitlab")).forge);
  const env = { GLAB_SEND_TELEMETRY: "false", CHECK_UPDATE: "false" };
  await run(glab, ["api", "user"], env);
  expect(glab.calls()).toMatchObject([{ args: ["api", "user"], env }]);
});
