import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { startForgejo, startGitLab } from "@x/test-forge";
import { scratch } from "@x/test-kit";
import { describe, expect, it, onTestFinished } from "vitest";
import { run } from "./cli.js";

/** Passes every request to the test forge, whichever host it names, so that no name is ever looked up. */
async function startProxy(server) {
  const proxy = createServer(({ url, headers }, response) => {
    const { pathname, search } = new URL(url);
    request(server.origin + pathname + search, { headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    ).end();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}`;
}

describe.each([
  ["forgejo", startForgejo, "/api/v1"],
  ["gitlab", startGitLab, "/api/v4"],
])("%s without TLS", (forge, start, apiPath) => {
  async function setUp() {
    const server = await start({ http: true });
    onTestFinished(() => server.close());
    const project = server.addProject("acme/widgets").seed({ issues: 1 });
    const root = scratch();
    const dir = join(root, "mirror");
    const env = { TOKEN: server.token, HTTP_PROXY: await startProxy(server), HOME: root };
    const sync = (host, ...flags) =>
      run([forge, host, "acme/widgets", dir, "--token-env", "TOKEN", ...flags], { env });
    return { server, project, root, dir, env, sync };
  }

  it("is mirrored on loopback, with its attachments", async () => {
    const { server, project, dir, sync } = await setUp();
    const body = forge === "gitlab" ? project.upload("a.log", "trace") : "";
    const issue = project.openIssue({ body });
    if (forge === "forgejo") project.attach(issue, "a.log", "trace");
    expect(await sync(server.host, "--api-url", server.apiUrl, "--attachments")).toMatchObject({ code: 0 });
    const index = JSON.parse(readFileSync(join(dir, "attachments/index.json"), "utf8"));
    expect(Object.values(index)).toMatchObject([{ bytes: 5 }]);
  });

  it("needs --allow-http elsewhere", async () => {
    const { server, dir, sync } = await setUp();
    const args = ["forge.invalid", "--api-url", `http://forge.invalid${apiPath}`];
    expect(await sync(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining("--allow-http") });
    expect([server.log.total, existsSync(dir)]).toEqual([0, false]);
    expect(await sync(...args, "--allow-http")).toMatchObject({ code: 0 });
  });

  it("needs allow_http elsewhere, also for a wildcard", async () => {
    const { server, root, env } = await setUp();
    const config = join(root, "config.toml");
    const entry = `[[mirror]]\n${forge} = "acme/*"\nhost = "forge.invalid"\napi_url = "http://forge.invalid${apiPath}"\ndir = "~/all"\ntoken_env = "TOKEN"\n`;
    const sync = (text) => (writeFileSync(config, text), run(["sync", "--config", config], { env }));
    expect(await sync(entry)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/key "api_url".*allow_http = true/s),
    });
    expect(server.log.total).toBe(0);
    expect(await sync(`${entry}allow_http = true`)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("acme/widgets"),
    });
  });

  it("names its own API in every hint", async () => {
    const { server, dir, sync } = await setUp();
    const flag = `--api-url ${server.apiUrl}`;
    expect((await sync(server.host)).stderr).toContain(flag);
    expect((await sync(server.origin)).stderr).toContain(`${forge} ${server.host} ${flag}`);
    expect((await run([forge, `${server.origin}/acme/widgets`, dir])).stderr).toContain(
      `acme/widgets ${flag}`,
    );
    expect((await sync(server.host, "--api-url", server.host)).stderr).toContain(`https://HOST${apiPath}`);
  });
});

it("keeps GitHub to HTTPS, even on loopback", async () => {
  const args = [
    "github",
    "acme/widgets",
    join(scratch(), "mirror"),
    "--api-url",
    "http://127.0.0.1:1/api/v3",
  ];
  expect(await run(args)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/an https URL.*\/api\/v3/s),
  });
  expect((await run([...args, "--allow-http"])).code).toBe(2);
});
