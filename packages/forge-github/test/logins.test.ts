import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { httpsTransport } from "@x/forge-http";
import { setUp } from "@x/forge-suite";
import { syncMirror } from "@x/mirror";
import { expect, it, onTestFinished, vi } from "vitest";
import { githubProvider } from "../src/index.js";
import { adapter } from "./adapter.js";

const connect = ({ server, clock }, settings) =>
  githubProvider.connect(
    { apiUrl: server.apiUrl, ...settings },
    { transport: httpsTransport({ ca: server.ca }), clock },
  );

it.each(["state=open", "/timeline", "/check-runs", "/labels"])(
  "gets past a stray 401 on %s",
  async (match) => {
    const { sync, server, status, expectMirrored } = await setUp(adapter);
    const fault = server.inject({ match, status: 401 });
    await sync();
    expect([fault.hits, status().gaps]).toEqual([1, []]);
    expectMirrored();
  },
);

it.each([
  ["gh", () => ({ gh: true }), /^auth token --hostname 127\.0\.0\.1:\d+$/],
  ["a token command", (program) => ({ tokenCommand: `${program} '$HOME' two` }), /^\$HOME two$/],
])("asks %s again when the token expires during a run", async (_name, settingsFor, args) => {
  const world = await setUp(adapter);
  const { server, scratch, dir, clock } = world;
  const [program, tokenFile, calls] = ["gh", "token", "calls"].map((name) => join(scratch, name));
  writeFileSync(program, `#!/bin/sh\necho "$*" >> ${calls}\ncat ${tokenFile}\n`, { mode: 0o700 });
  vi.stubEnv("PATH", scratch + delimiter + process.env.PATH);
  onTestFinished(() => vi.unstubAllEnvs());
  const first = server.addToken();
  writeFileSync(tokenFile, `${first}\n`);
  server.beforeRequest = () => {
    if (server.log.total !== 8) return;
    server.revokeToken(first);
    writeFileSync(tokenFile, server.token);
  };
  const account = await connect(world, settingsFor(program));
  await syncMirror(dir, account.project("acme/widgets", {}), { clock });
  world.expectMirrored();
  expect(readFileSync(calls, "utf8").trim().split("\n")).toEqual(Array(2).fill(expect.stringMatching(args)));
  expect([first, server.token].filter((token) => world.everything().includes(token))).toEqual([]);
});

it("refuses a forgotten --api-url before it asks for a token, and a failed login before it writes", async () => {
  const world = await setUp(adapter, {});
  await world.sync();
  const transport = () => Promise.reject(new Error("No request may be made."));
  const account = await githubProvider.connect({ tokenCommand: "false" }, { transport });
  const [forge, fresh] = [account.project("acme/widgets", {}), join(world.scratch, "fresh")];
  await expect(syncMirror(world.dir, forge)).rejects.toMatchObject({
    hint: expect.stringContaining(world.server.apiUrl),
  });
  await expect(syncMirror(fresh, forge)).rejects.toThrow("The token command, false, exited with 1.");
  expect(existsSync(fresh)).toBe(false);
});

it("says which of an owner's repositories are forks or archived", async () => {
  const world = await setUp(adapter, {});
  world.server.addProject("acme/copy", { fork: true });
  world.server.addProject("acme/old", { archived: true });
  expect(await (await connect(world, {})).listProjects("acme")).toMatchObject([
    { name: "acme/copy", fork: true, archived: false },
    { name: "acme/old", fork: false, archived: true },
    { name: "acme/widgets", fork: false, archived: false },
  ]);
});

it.each(["https://acme.ghe.com/api/v3", "https://acme.ghe.com", "https://api.acme.ghe.com/api/v3"])(
  "corrects the address %s",
  async (apiUrl) => {
    const { sync } = await setUp(adapter, {});
    const transport = async () => ({ status: 404, headers: {}, body: Buffer.alloc(0) });
    await expect(sync({ apiUrl, transport })).rejects.toMatchObject({
      hint: expect.stringContaining("--api-url https://api.acme.ghe.com"),
    });
  },
);
