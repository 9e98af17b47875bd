import { startGitHub } from "@x/test-forge";
import { expect, it, onTestFinished } from "vitest";
import { setUp } from "./server.js";

async function withStorage() {
  const { client, server } = await setUp();
  const storage = await startGitHub();
  onTestFinished(() => storage.close());
  const chunks = [];
  const download = (options) =>
    client.download(`${server.origin}/file`, {
      maxBytes: 2 ** 20,
      write: (chunk) => chunks.push(chunk),
      mayFollow: (url) => url.origin === storage.origin,
      withToken: true,
      ...options,
    });
  server.inject({ status: 302, headers: { location: `${storage.origin}/signed?signature=secret` } });
  return { server, storage, chunks, download };
}

it("streams a file from storage, which never sees the token", async () => {
  const { server, storage, chunks, download } = await withStorage();
  storage.inject({ status: 200, body: "x".repeat(2 ** 19), headers: { "content-type": "Image/PNG; a=b" } });
  expect(await download()).toEqual({ contentType: "image/png" });
  expect([chunks.length > 1, Buffer.concat(chunks).length]).toEqual([true, 2 ** 19]);
  const sent = [server, storage].map(({ log }) => log.requests[0].headers.authorization);
  expect(sent).toEqual([`Bearer ${server.token}`, undefined]);
});

it("follows no redirect that the caller does not allow, and sends no token unasked", async () => {
  const { server, storage, download } = await withStorage();
  await expect(download({ mayFollow: () => false, withToken: false })).rejects.toMatchObject({
    code: "ERR_FOREIGN_ORIGIN",
  });
  expect([storage.log.total, server.log.requests[0].headers.authorization]).toEqual([0, undefined]);
});

it.each([
  ["ERR_LIMIT", { status: 200, body: "x".repeat(2 ** 21), headers: { "content-length": null } }],
  ["ERR_NETWORK", { status: 200, body: "x".repeat(2 ** 18), network: "cut" }],
  ["ERR_HTTP_STATUS", { status: 403, body: { message: "signature=secret" } }],
])("fails with %s, within the limit and without the signed address", async (code, fault) => {
  const { storage, chunks, download } = await withStorage();
  storage.inject(fault);
  await expect(download()).rejects.toMatchObject({ code, message: expect.not.stringContaining("secret") });
  expect(Buffer.concat(chunks).length).toBeLessThanOrEqual(2 ** 20);
});

it("gives the error of a failed write", async () => {
  const { storage, download } = await withStorage();
  storage.inject({ status: 200, body: "x" });
  const write = () => {
    throw new Error("The disk is full");
  };
  await expect(download({ write })).rejects.toThrow("The disk is full");
});
