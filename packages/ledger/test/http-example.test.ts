import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { scratch } from "@x/test-kit";
import { expect, it, onTestFinished } from "vitest";

const PACKAGE = join(import.meta.dirname, "..");
const README = readFileSync(join(PACKAGE, "README.md"), "utf8");

/** It ignores idempotency keys, so every repeat that reaches it is a second charge. The key names its fault. */
async function startProvider() {
  const provider = { charges: [], seen: new Set(), onSlow: undefined };
  const server = createServer(async (request, response) => {
    const id =
      request.headers["idempotency-key"] ?? new URL(request.url, provider.url).searchParams.get("key");
    const key = id.split(":")[1];
    const receipt = JSON.stringify({ receipt: key });
    if (request.method === "GET")
      return response.writeHead(provider.charges.includes(key) ? 200 : 404).end(receipt);
    await json(request);
    const fault = provider.seen.has(key) ? "" : key;
    provider.seen.add(key);
    if (fault === "declined" || fault === "busy")
      return response.writeHead(fault === "busy" ? 429 : 402).end();
    if (fault !== "reset-before") provider.charges.push(key);
    if (fault.startsWith("reset")) return request.socket.resetAndDestroy();
    if (fault === "slow") await provider.onSlow();
    response.end(receipt);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(provider, { url: `http://127.0.0.1:${server.address().port}` });
}

function newProject() {
  const cwd = scratch();
  mkdirSync(join(cwd, "node_modules/@x"), { recursive: true });
  symlinkSync(PACKAGE, join(cwd, "node_modules/@x/ledger"));
  for (const name of ["@hono", "hono", "express"]) {
    symlinkSync(join(PACKAGE, "node_modules", name), join(cwd, "node_modules", name));
  }
  return cwd;
}

async function startExample(heading, path, cwd, env = {}) {
  const [, code] = /^```js\n(.*?)^```/ms.exec(README.slice(README.indexOf(`### ${heading}`)));
  const child = spawn(process.execPath, ["--input-type=module", "-e", code], {
    cwd,
    env: { ...env, PORT: "0", ACME_TOKEN: "secret" },
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const url = String((await once(child.stdout, "data"))[0]).trim() + path;
  const send = (key, body = '{"cents":5}', authorization = "Bearer secret") =>
    fetch(url, { method: "POST", headers: { "idempotency-key": key, authorization }, body });
  const post = async (...args) => {
    const response = await send(...args);
    return response.ok ? (await response.json()).receipt : response.status;
  };
  return { child, exited, send, post };
}

it("the README's Hono service charges once for each key, through faults and a restart", async () => {
  const [cwd, provider] = [newProject(), await startProvider()];
  const start = () => startExample("With Hono", "/charges", cwd, { PROVIDER_URL: provider.url });
  const keys = ["paid", "declined", "busy", "reset-before", "reset-after"];

  const first = await start();
  const answers = [];
  for (const key of keys) answers.push(await first.post(key));
  expect(answers).toEqual(["paid", 402, 503, 503, 503]);
  const bad = [
    ["paid", '{"cents":6}'],
    ["a", "{"],
    ["b", " ".repeat(1_050_000)],
    ["a".repeat(2000)],
    [""],
    ["paid", undefined, "Bearer wrong"],
  ];
  expect(await Promise.all(bad.map((args) => first.post(...args)))).toEqual([422, 400, 413, 400, 400, 401]);
  provider.onSlow = () => (first.child.kill("SIGTERM"), new Promise((resolve) => setTimeout(resolve, 100)));
  expect(await first.post("slow")).toBe("slow");
  expect(await first.exited).toEqual([0, null]);

  const second = await start();
  const repeats = await Promise.all([...keys, "slow"].map((key) => second.post(key)));
  expect(repeats).toEqual(["paid", 402, "busy", "reset-before", "reset-after", "slow"]);
  expect(provider.charges.sort()).toEqual(["busy", "paid", "reset-after", "reset-before", "slow"]);
});

it("the README's Express service orders once for each key", async () => {
  const { send, post } = await startExample("With Express", "/orders", newProject());
  const [first, repeat] = [await send("a", "tea"), await send('"a"', "tea")];
  expect([first, repeat].map(({ status, headers }) => [status, headers.get("idempotent-replayed")])).toEqual([
    [201, null],
    [201, "true"],
  ]);
  expect(await repeat.json()).toEqual({ ...(await first.json()), item: "tea" });
  expect([await post("a", "coffee"), await post("", "tea"), await post("a", "tea", "")]).toEqual([
    422, 400, 401,
  ]);
  expect((await send("long", "x".repeat(200_000))).status).toBe(201);
});
