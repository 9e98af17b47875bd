import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { checkApiUrl, Client } from "../src/index.js";
import { PATH, setUp } from "./server.js";

beforeEach(() => {
  for (const name of Object.keys(process.env).filter((key) => /proxy$/i.test(key)))
    vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

/** A plain server on loopback that records its requests. As a proxy it answers by itself, and passes nothing on. */
async function startPlain(answer = (response) => response.end("{}")) {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push({ url, headers });
    answer(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { asked, host: `127.0.0.1:${server.address().port}` };
}

const takes = (host, http) => {
  try {
    return Boolean(checkApiUrl(`http://${host}/api`, { http }));
  } catch {
    return false;
  }
};

it.each([
  ...["localhost", "LOCALHOST:3000", "127.0.0.1", "127.8.9.1:80", "127.1", "[::1]:3000"].map((host) => [
    host,
    true,
  ]),
  ...["forge.invalid", "localhost.invalid", "127.0.0.1.invalid", "a.localhost", "192.0.2.1", "0.0.0.0"].map(
    (host) => [host, false],
  ),
])("takes plain HTTP at %s without being allowed to: %s", (host, isLoopback) => {
  expect(["never", "loopback", "anywhere"].map((rule) => takes(host, rule))).toEqual([
    false,
    isLoopback,
    true,
  ]);
});

it("keeps a client to HTTPS unless it is told otherwise", () => {
  expect(() => new Client("http://localhost")).toThrow("must be an https URL");
});

describe("a proxy", () => {
  it("never sees plain HTTP that is meant for this machine", async () => {
    const proxy = await startPlain();
    vi.stubEnv("HTTP_PROXY", `http://${proxy.host}`).stubEnv("ALL_PROXY", `http://${proxy.host}`);
    const { client } = await setUp({ server: { http: true }, http: "loopback" });
    expect([(await client.get(PATH)).data.name, proxy.asked]).toEqual(["widgets", []]);
  });

  it("in HTTP_PROXY gets the whole address of any other, and its own login", async () => {
    const proxy = await startPlain();
    vi.stubEnv("HTTP_PROXY", `http://me:s%40cret@${proxy.host}`);
    await new Client("http://forge.invalid:3000/api", { http: "anywhere" }).get("a?b=1");
    expect(proxy.asked).toMatchObject([
      {
        url: "http://forge.invalid:3000/api/a?b=1",
        headers: { host: "forge.invalid:3000", "proxy-authorization": `Basic ${btoa("me:s@cret")}` },
      },
    ]);
    expect(proxy.asked[0].headers.authorization).toBeUndefined();
  });

  it("that wants a login is not taken for the forge", async () => {
    const proxy = await startPlain((response) => response.writeHead(407).end());
    vi.stubEnv("HTTP_PROXY", `http://${proxy.host}`);
    const client = new Client("http://forge.invalid", { http: "anywhere" });
    await expect(client.get("a", { retries: 0 })).rejects.toThrow("the proxy answered 407");
  });
});

it("follows no redirect from HTTPS to plain HTTP, for the API or for a file", async () => {
  const plain = await startPlain();
  const { client, server } = await setUp({ http: "anywhere" });
  server.inject({ status: 302, headers: { location: `http://${plain.host}/a` }, times: 2 });
  const sink = { maxBytes: 100, write() {}, mayFollow: () => true, withToken: true };
  await expect(client.get(PATH)).rejects.toMatchObject({ code: "ERR_FOREIGN_ORIGIN" });
  await expect(client.download(`${server.origin}/a`, sink)).rejects.toMatchObject({
    code: "ERR_FOREIGN_ORIGIN",
  });
  expect(plain.asked).toEqual([]);
});

describe("a body that breaks off is marked as cut", () => {
  it.each([false, true])("when the connection drops; plain HTTP: %s", async (http) => {
    const { client, server } = await setUp({ server: { http }, http: "loopback" });
    server.inject({ network: "cut" });
    await expect(client.get(PATH, { retries: 0 })).rejects.toMatchObject({ cut: true, transient: true });
    server.inject({ network: "reset" });
    await expect(client.get(PATH, { retries: 0 })).rejects.toMatchObject({ cut: false, transient: true });
  });

  it("when a gateway passes on half of a compressed one", async () => {
    const half = gzipSync(JSON.stringify([...Array(500).keys()])).subarray(0, 200);
    const { host } = await startPlain((response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(half),
    );
    const client = new Client(`http://${host}`, { http: "loopback" });
    await expect(client.get("a", { retries: 0 })).rejects.toMatchObject({ cut: true });
  });
});
