import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { scratch } from "./support/scratch.js";

const PACKAGE = join(import.meta.dirname, "..");
const [, EXAMPLE] = /^## An HTTP handler.*?^```js\n(.*?)^```/ms.exec(
  readFileSync(join(PACKAGE, "README.md"), "utf8"),
);

/** It ignores idempotency keys, so every repeat that reaches it is a second charge. The key names its fault. */
async function startProvider() {
  const provider = { charges: [], seen: new Set(), onSlow: undefined };
  const server = createServer(async (request, response) => {
    const key =
      request.headers["idempotency-key"] ?? new URL(request.url, provider.url).searchParams.get("key");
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

async function startService(cwd, provider) {
  const env = { PROVIDER_URL: provider.url, PORT: "0" };
  const child = spawn(process.execPath, ["--input-type=module", "-e", EXAMPLE], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const url = String((await once(child.stdout, "data"))[0]).trim();
  const post = async (key, body = '{"cents":5}') => {
    const response = await fetch(url, { method: "POST", headers: { "idempotency-key": key }, body });
    return (await response.json()).receipt ?? response.status;
  };
  return { child, exited, post };
}

it("the README's service charges once for each key, through faults and a restart", async () => {
  const [cwd, provider] = [scratch(), await startProvider()];
  mkdirSync(join(cwd, "node_modules/@x"), { recursive: true });
  symlinkSync(PACKAGE, join(cwd, "node_modules/@x/ledger"));
  const keys = ["paid", "declined", "busy", "reset-before", "reset-after"];

  const first = await startService(cwd, provider);
  const answers = [];
  for (const key of keys) answers.push(await first.post(key));
  expect(answers).toEqual(["paid", 402, 503, 503, 503]);
  const bad = [["paid", '{"cents":6}'], ["a", "{"], ["a", " ".repeat(20_000)], ["a".repeat(2000)], [""]];
  expect(await Promise.all(bad.map((args) => first.post(...args)))).toEqual([422, 400, 413, 400, 400]);
  provider.onSlow = () => (first.child.kill("SIGTERM"), new Promise((resolve) => setTimeout(resolve, 100)));
  expect(await first.post("slow")).toBe("slow");
  expect(await first.exited).toEqual([0, null]);

  const second = await startService(cwd, provider);
  const repeats = await Promise.all([...keys, "slow"].map((key) => second.post(key)));
  expect(repeats).toEqual(["paid", 402, "busy", "reset-before", "reset-after", "slow"]);
  expect(provider.charges.sort()).toEqual(["busy", "paid", "reset-after", "reset-before", "slow"]);
});
