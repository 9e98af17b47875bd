import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { PATH, setUp } from "./server.js";

beforeEach(() => {
  for (const name of Object.keys(process.env).filter((key) => /proxy$/i.test(key)))
    vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

/** Tunnels to loopback, and records what it was asked. */
async function startProxy(refusal) {
  const asked = [];
  const sockets = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    asked.push({ url, headers });
    sockets.push(socket);
    if (refusal) return socket.end(`HTTP/1.1 ${refusal}\r\ncontent-length: 0\r\n\r\n`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(Number(url.split(":")[1]), "127.0.0.1"), socket, () => undefined);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    sockets.forEach((socket) => socket.destroy());
    proxy.close();
  });
  vi.stubEnv("HTTPS_PROXY", `http://me:secret@127.0.0.1:${proxy.address().port}`);
  return asked;
}

it("goes through HTTPS_PROXY, in one tunnel that never shows the token", async () => {
  const asked = await startProxy();
  const { client, server } = await setUp();
  await client.get(PATH);
  await client.get(PATH);
  expect(asked).toMatchObject([
    { url: server.host, headers: { "proxy-authorization": `Basic ${btoa("me:secret")}` } },
  ]);
  expect(JSON.stringify(asked)).not.toContain(server.token);
});

it("goes round it for a host in NO_PROXY", async () => {
  const asked = await startProxy();
  vi.stubEnv("NO_PROXY", "example.com, 127.0.0.1");
  const { client } = await setUp();
  expect([(await client.get(PATH)).status, asked]).toEqual([200, []]);
});

it.each(["407 Proxy Authentication Required", "403 Forbidden", "404 Not Found"])(
  "does not take the proxy's %s for the forge's answer",
  async (refusal) => {
    await startProxy(refusal);
    const { client } = await setUp();
    const error = await client.get(PATH).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "ERR_NETWORK", status: undefined });
    expect(error.message).toContain(`the proxy answered ${refusal.slice(0, 3)}`);
  },
);

it("refuses a proxy that it cannot speak to, without showing its password", async () => {
  vi.stubEnv("HTTPS_PROXY", "socks5://me:secret@127.0.0.1:1");
  const { client } = await setUp();
  await expect(client.get(PATH)).rejects.toThrow(/^The proxy in HTTPS_PROXY or ALL_PROXY is not an http/);
});
