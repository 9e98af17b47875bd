// The same tests hold the stand-in and, with REAL_GLAB=/abs/path, a real glab 1.91 to one behaviour.
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { setUp } from "@x/forge-suite";
import { startGitLab } from "@x/test-forge";
import { describe, expect, it, onTestFinished } from "vitest";
import { glabTransport } from "../src/glab.js";
import { GitLabAccount, listProjects } from "../src/index.js";
import { adapter, throughGlab } from "./adapter.js";

const { REAL_GLAB } = process.env;
if (!REAL_GLAB)
  console.warn("The tests with a real glab are skipped. Set REAL_GLAB to its path to run them.");

/** An emulated glab on a busy machine is slow. */
const SLOW = { timeout: 300_000 };
const USER = new URL("https://localhost/api/v4/user");

/** glab renews a token at the host that it was asked for, so that has the forge's port too. */
function accountAt(server, glab, options) {
  return new GitLabAccount(server.host, {
    ...throughGlab(server, glab),
    clock: server.clock,
    timeoutMs: 120_000,
    ...options,
  });
}

async function started(options) {
  const { server } = await setUp(adapter, {}, options);
  return server;
}

const userOf = async (account) => (await account.client().get("user")).data.username;

function oauth(refreshToken) {
  const expired = { oauth2_expiry_date: "01 Jan 20 10:00 UTC", oauth2_refresh_token: refreshToken };
  return { token: "expired", settings: { is_oauth2: '"true"', client_id: "app", ...expired } };
}

describe.each([
  ["the stand-in glab", { version: "1.91" }, true],
  ["a real glab", { binary: REAL_GLAB }, Boolean(REAL_GLAB)],
])("%s", SLOW, (_name, glab, isThere) => {
  const test = it.runIf(isThere);

  test("mirrors a private project below a subfolder and behind a gateway, and follows its rename", async () => {
    const world = await setUp(adapter, { issues: 2, reviews: 1 }, { subPath: "/apps/gitlab" });
    const { sync, server, project, expectMirrored, read, manifest, everything } = world;
    project.options.private = true;
    const link = project.upload("trace.log", "A trace");
    project.openIssue({ body: `[trace](${link})` });
    server.inject({ match: ({ headers }) => headers["x-gate"] !== "sesame", status: 403, times: Infinity });
    const settings = { subfolder: "/apps/gitlab/" };
    const through = {
      ...throughGlab(server, { ...glab, settings, customHeaders: { "X-Gate": "sesame" } }),
      timeoutMs: 120_000,
    };
    project.rename("acme/gadgets");
    await sync({ ...through, attachments: true });
    expectMirrored();
    expect(read("attachments/index.json")[link].bytes).toBe(7);
    expect(manifest().api_url).toBe("https://localhost/api/v4");
    expect(everything()).not.toMatch(new RegExp(`${server.token}|sesame`));
  });

  test("would send its token wherever a gateway redirects, which we do not follow", async () => {
    const [server, elsewhere] = [await started(), await startGitLab()];
    onTestFinished(() => elsewhere.close());
    server.inject({ status: 302, headers: { location: `${elsewhere.apiUrl}/user` }, times: Infinity });
    const account = accountAt(server, glab);
    await expect(userOf(account)).rejects.toMatchObject({ code: "ERR_FOREIGN_ORIGIN" });
    await expect(listProjects("acme", account)).rejects.toMatchObject({ code: "ERR_FOREIGN_ORIGIN" });
    expect(elsewhere.log.total).toBe(0);
    await glabTransport("localhost", throughGlab(server, glab))(USER, {});
    expect(elsewhere.log.requests[0].headers["private-token"]).toBe(server.token);
  });

  test("that is logged out is told what to run, with no request", async () => {
    const server = await started();
    const refusal = { code: "ERR_NO_ACCESS", hint: expect.stringContaining("glab auth login --hostname") };
    await expect(userOf(accountAt(server, { ...glab, token: null }))).rejects.toMatchObject(refusal);
    await expect(
      glabTransport("localhost", throughGlab(server, { ...glab, token: null }))(USER, {}),
    ).rejects.toMatchObject(refusal);
    expect(server.log.total).toBe(0);
  });

  test("that keeps its token makes the requests, and its cut body and a demand for a certificate are known", async () => {
    const server = await started({ clientCertificate: "TLSv1.3" });
    const account = accountAt(server, { ...glab, withholdsToken: true }, server.clientFiles);
    expect(await userOf(account)).toBe(server.login);
    server.inject({ network: "cut" });
    await expect(account.client().get("user", { retries: 0 })).rejects.toMatchObject({
      cut: true,
      transient: true,
    });
    expect(server.log.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
    await expect(glabTransport("localhost", throughGlab(server, glab))(USER, {})).rejects.toMatchObject({
      transient: false,
      hint: expect.stringContaining("--client-cert"),
    });
  });
});

describe.runIf(REAL_GLAB)("a real glab's OAuth login", SLOW, () => {
  it("is renewed once it has expired", async () => {
    const server = await started();
    expect(await userOf(accountAt(server, { binary: REAL_GLAB, ...oauth("good") }))).toBe(server.login);
    expect(server.log.requests.map(({ path }) => path)).toEqual(["/oauth/token", "/api/v4/user"]);
  });

  it("that was revoked is a login to make again", async () => {
    const account = accountAt(await started(), { binary: REAL_GLAB, ...oauth("revoked") });
    await expect(userOf(account)).rejects.toMatchObject({
      code: "ERR_NO_ACCESS",
      hint: expect.stringContaining("glab auth login"),
    });
  });
});

describe("glab's settings hold for our own requests:", () => {
  it.each([
    ["api_protocol", { http: true }, () => ({})],
    ["a path in api_host", { subPath: "/old" }, ({ host }) => ({ api_host: `${host}/old` })],
    [
      "subfolder before that path",
      { subPath: "/new" },
      ({ host }) => ({ api_host: `${host}/old`, subfolder: "new" }),
    ],
    ["skip_tls_verify", {}, () => ({ ca_cert: undefined, skip_tls_verify: "true" })],
    [
      "client_cert",
      { clientCertificate: "TLSv1.3" },
      ({ clientFiles }) => ({ client_cert: clientFiles.clientCert, client_key: clientFiles.clientKey }),
    ],
  ])("%s", async (_name, options, settingsFor) => {
    const server = await started(options);
    expect(await userOf(accountAt(server, { version: "1.91", settings: settingsFor(server) }))).toBe(
      server.login,
    );
    expect(server.log.requests[0].headers["user-agent"]).toBe("forge-sync");
  });

  it("the system's authorities, and no others", async () => {
    const server = await started();
    const glab = { settings: { ca_cert: undefined } };
    await expect(userOf(accountAt(server, glab))).rejects.toThrow(/certificate/);
    const env = { ...throughGlab(server, glab).env, SSL_CERT_FILE: server.caFile };
    expect(await userOf(accountAt(server, glab, { env }))).toBe(server.login);
  });

  it("an Authorization header of the gateway's own", async () => {
    const server = await started();
    const account = accountAt(server, {
      version: "1.91",
      customHeaders: { Authorization: "Basic Z2F0ZQ==" },
    });
    expect(await userOf(account)).toBe(server.login);
    expect(server.log.requests[0].headers.authorization).toBe("Basic Z2F0ZQ==");
  });

  it("a proxy, which sees nothing but a tunnel", async () => {
    const server = await started();
    const seen = [];
    const proxy = createServer(({ url }, response) => response.end(String(seen.push(url))));
    proxy.on("connect", ({ url }, socket) => {
      seen.push(url);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(socket, connect(Number(new URL(server.origin).port), "127.0.0.1"), socket, () => undefined);
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => proxy.close());
    const settings = { proxy: `http://127.0.0.1:${proxy.address().port}` };
    expect([await userOf(accountAt(server, { settings })), seen]).toEqual([server.login, [server.host]]);
  });
});

it("asks glab again when the server refuses its token, as after a new login", async () => {
  const server = await started();
  const first = server.addToken();
  const through = throughGlab(server, { token: first });
  const account = accountAt(server, {}, through);
  await userOf(account);
  server.revokeToken(first);
  const file = join(through.env.GLAB_CONFIG_DIR, "config.yml");
  writeFileSync(file, readFileSync(file, "utf8").replaceAll(first, server.token));
  expect(await userOf(account)).toBe(server.login);
});

it("borrows the token of a glab with a proxy that is logged in only later", async () => {
  const server = await started({ http: true });
  // Plain HTTP to loopback goes through no proxy, so this one is never asked.
  const through = throughGlab(server, { version: "1.91", token: null, settings: { proxy: server.origin } });
  const account = accountAt(server, {}, through);
  await expect(userOf(account)).rejects.toMatchObject({ code: "ERR_NO_ACCESS" });
  appendFileSync(join(through.env.GLAB_CONFIG_DIR, "config.yml"), `    token: ${server.token}\n`);
  await userOf(account);
  expect(server.log.requests.map(({ headers }) => headers["user-agent"])).toEqual(["forge-sync"]);
});
