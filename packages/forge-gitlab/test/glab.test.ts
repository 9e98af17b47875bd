import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "@x/forge-suite";
import { setUpGlab } from "@x/test-forge";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { parseGlabOutput } from "../src/glab-output.js";
import { glabTransport } from "../src/glab.js";
import { adapter, throughGlab } from "./adapter.js";

const SMALL = { issues: 1, reviews: 1 };
const url = new URL("https://localhost/api/v4/user");

describe.each(["1.33", "1.79"])("a glab like %s that keeps its token to itself", (version) => {
  it("gives the same files as HTTPS", async () => {
    const { sync, server, project, scratch, files, read } = await setUp(adapter, SMALL);
    project.losePipeline(project.openItems("review")[0]);
    project.comment(project.openItems()[0], "Ünïcödé 漢字\r\n\r\nHTTP/1.1 404 Not Found");
    await sync();
    const into = join(scratch, "glab");
    await sync({ afterMs: 0, into, ...throughGlab(server, { version, withholdsToken: true }) });
    const published = files().filter((path) => /^[^.].*\.json$/.test(path) && path !== "manifest.json");
    expect(published.map((path) => JSON.parse(readFileSync(join(into, path), "utf8")))).toEqual(
      published.map(read),
    );
  });

  it("says what to run when it is logged out", async () => {
    const { sync, server } = await setUp(adapter, SMALL);
    await expect(sync(throughGlab(server, { version, token: null }))).rejects.toMatchObject({
      code: "ERR_NO_ACCESS",
      hint: expect.stringContaining("glab auth login --hostname localhost"),
    });
  });

  it("retries a 429, a 502 and a cut body", async () => {
    const { sync, server, expectMirrored } = await setUp(adapter, {});
    server.inject({ status: 429, headers: { "retry-after": "5" }, body: "Retry later" });
    server.inject({ status: 502, body: "<html>" });
    server.inject({ network: "cut" });
    await sync(throughGlab(server, { version, withholdsToken: true }));
    expectMirrored();
  });
});

it.each([
  ["gitlab.com", undefined, false],
  ["another host", "git.example", false],
  ["this host", "https://LOCALHOST/", true],
])("given a token in the environment for %s, sends it there alone", async (_name, GITLAB_HOST, sent) => {
  const { server } = await setUp(adapter, {});
  const { glab, env } = throughGlab(server);
  const token = server.addToken();
  const tokens = { GITLAB_TOKEN: token, GITLAB_ACCESS_TOKEN: token, OAUTH_TOKEN: token };
  await glabTransport("localhost", {
    glab,
    env: { ...env, ...tokens, GITLAB_HOST, GITLAB_API_HOST: undefined },
  })(url, {});
  expect(server.log.requests[0].headers["private-token"]).toBe(sent ? token : server.token);
});

it("keeps a token in the environment when GITLAB_API_HOST leads every call to one server", async () => {
  const { server } = await setUp(adapter, {});
  const { glab, env } = throughGlab(server);
  const GITLAB_TOKEN = server.addToken();
  await glabTransport("localhost", { glab, env: { ...env, GITLAB_TOKEN, GITLAB_HOST: undefined } })(url, {});
  expect(server.log.requests[0].headers["private-token"]).toBe(GITLAB_TOKEN);
});

it("is run for GETs only, quietly, and the first time alone", async () => {
  const { sync, server } = await setUp(adapter, SMALL);
  const glab = setUpGlab(server, { withholdsToken: true });
  const requests = () => glab.calls().filter(({ args }) => args[0] === "api" && !args.at(-1).includes("://"));
  let othersAtFirst;
  server.beforeRequest = () => void (othersAtFirst ??= requests().length - 1);
  const env = {
    ...glab.env,
    GLAB_DEBUG_HTTP: "1",
    NO_PROMPT: "1",
    FORCE_HYPERLINKS: "1",
    GLAMOUR_STYLE: "dark",
  };
  await sync({ token: undefined, apiUrl: undefined, transport: undefined, env });
  expect(othersAtFirst).toBe(0);
  expect(requests()).toHaveLength(server.log.total);
  for (const call of requests()) {
    expect(call.args.slice(0, -1)).toEqual([
      "api",
      "--hostname",
      "localhost",
      "--method",
      "GET",
      "--include",
    ]);
    expect(call.env).toEqual({
      GLAB_NO_PROMPT: "1",
      CHECK_UPDATE: "false",
      GLAB_CHECK_UPDATE: "false",
      GLAB_SEND_TELEMETRY: "false",
    });
  }
});

it("reaches a host with a port", async () => {
  const { server } = await setUp(adapter, {});
  const response = await glabTransport(server.host, { env: setUpGlab(server).env })(url, {});
  expect(JSON.parse(response.body)).toMatchObject({ username: server.login });
});

it("says what to do when glab is missing, and passes over a relative entry of PATH", () => {
  expect(() => glabTransport("localhost", { env: { PATH: ".:/nonexistent" } })).toThrow(
    expect.objectContaining({ hint: expect.stringContaining("glab auth login --hostname localhost") }),
  );
  expect(() => glabTransport("localhost", { glab: "./glab" })).toThrow(/must be absolute/);
});

async function scripted(script, options) {
  const { scratch } = await setUp(adapter, {});
  const glab = join(scratch, "glab");
  writeFileSync(glab, `#!/bin/sh\ncd '${scratch}'\n${script}\n`, { mode: 0o700 });
  return { scratch, get: (signal) => glabTransport("localhost", { glab, ...options })(url, {}, signal) };
}

it("is killed with its children when it takes too long", async () => {
  const { scratch, get } = await scripted("(while :; do echo >> beats; sleep 0.02; done) & wait", {
    timeoutMs: 1000,
  });
  await expect(get()).rejects.toMatchObject({ code: "ERR_TIMEOUT" });
  const beats = () => readFileSync(join(scratch, "beats")).length;
  let last = -1;
  await vi.waitUntil(() => last === (last = beats()), { interval: 300, timeout: 5000 });
});

it("keeps a token and terminal escapes out of its error", async () => {
  const { get } = await scripted("printf 'bad glpat-abcdefghij0123456789 \\033[2J' >&2; exit 1");
  await expect(get()).rejects.toThrow(/^glab exited with 1 on \/api\/v4\/user: bad glpat-\[token\] +\[2J$/);
});

it("refuses output that never ends", async () => {
  const { get } = await scripted("exec cat /dev/zero");
  await expect(get()).rejects.toMatchObject({ code: "ERR_LIMIT" });
});

describe("the parser of its output", () => {
  const seeded = { seed: 7, numRuns: 1000 };
  const answers = fc.record({
    version: fc.constantFrom("1.1", "2.0"),
    status: fc.integer({ min: 200, max: 599 }),
    headers: fc.dictionary(
      fc.stringMatching(/^[a-z_][a-z_-]{0,12}$/),
      fc.stringMatching(/^([!-~][ -~]{0,30}[!-~])?$/),
    ),
    body: fc
      .oneof(fc.uint8Array(), fc.constant("\r\n\r\nHTTP/1.1 200 OK\n\n"))
      .map((bytes) => Buffer.from(bytes)),
  });
  const print = ({ version, status, headers, body }) => {
    const lines = Object.entries(headers).map(([name, value]) => `${name.toUpperCase()}: ${value}\r\n`);
    return Buffer.concat([Buffer.from(`HTTP/${version} ${status} Reason\n${lines.join("")}\r\n`), body]);
  };

  it("reads back any answer", () => {
    fc.assert(
      fc.property(answers, (answer) => {
        const { status, headers, body } = answer;
        expect(parseGlabOutput(print(answer))).toEqual({ status, headers, body });
      }),
      seeded,
    );
  });

  it("passes over notices in front of the status line", () => {
    const output = "DEPRECATION WARNING: Use HTTP/2.0\n\nA new version: é\nHTTP/2.0 200 OK\nA: b\r\n\r\n[]";
    expect(parseGlabOutput(Buffer.from(output))).toEqual({
      status: 200,
      headers: { a: "b" },
      body: Buffer.from("[]"),
    });
  });

  it("takes no cut head for a whole one", () => {
    fc.assert(
      fc.property(answers, fc.nat(), (answer, cut) => {
        const head = print({ ...answer, body: Buffer.alloc(0) });
        expect(parseGlabOutput(head.subarray(0, cut % head.length))).toBeUndefined();
      }),
      seeded,
    );
  });

  it("gives a plausible answer or none, whatever byte is changed", () => {
    fc.assert(
      fc.property(answers, fc.nat(), fc.nat(255), (answer, at, byte) => {
        const output = print(answer);
        output[at % output.length] = byte;
        expect(String(parseGlabOutput(output)?.status)).toMatch(/^([1-5]\d\d|undefined)$/);
      }),
      seeded,
    );
  });
});
