import { existsSync, readFileSync } from "node:fs";
import { Agent } from "node:https";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { expect, it, vi } from "vitest";
import { DAY, ForgeClock, HOUR } from "../src/index.js";
import { setUp } from "./client.js";

it("is trusted only through its own authority, whose file goes when it closes", async () => {
  const { forge, get } = await setUp("github");
  await expect(get("/user", { ca: undefined })).rejects.toThrow(/certificate/);
  expect((await get("/user", { ca: readFileSync(forge.caFile) })).status).toBe(200);
  await forge.close();
  expect(existsSync(forge.caFile)).toBe(false);
});

it("takes Date from its clock", async () => {
  const { forge, get } = await setUp("github");
  await Promise.all([forge.clock.sleep(HOUR), forge.clock.sleep(2 * HOUR)]);
  expect((await get("/user")).headers.date).toBe("Mon, 04 May 2026 12:00:00 GMT");
});

it("has a clock that follows real time from wherever it was set", async () => {
  const clock = new ForgeClock().freeze(0);
  clock.resume();
  clock.advance(DAY);
  await vi.waitUntil(() => clock.now() > DAY);
  expect(clock.now()).toBeLessThan(DAY + HOUR);
});

it("logs requests, kept-alive connections and peak concurrency", async () => {
  const { forge, get, base } = await setUp("github");
  const agent = new Agent({ keepAlive: true });
  await get("/user", { agent });
  await get("/nothing?a=1", { agent });
  expect(forge.log).toMatchObject({ total: 2, connections: 1, peakConcurrency: 1 });
  expect(forge.log.matching(/nothing/)).toMatchObject([{ method: "GET", url: "/nothing?a=1", status: 404 }]);
  forge.beforeRequest = () => vi.waitUntil(() => forge.log.total === 5, 30_000);
  await Promise.all([get(base), get(base), get(base)]);
  expect(forge.log.peakConcurrency).toBe(3);
});

it("runs the hook before answering, and rethrows its error on closing", async () => {
  const { forge, project, get, base } = await setUp("github");
  forge.beforeRequest = () => project.openIssue();
  expect((await get(`${base}/issues`)).json).toHaveLength(1);
  forge.beforeRequest = () => project.merge({ kind: "review", number: 9 });
  await expect(get(base)).rejects.toThrow();
  await expect(forge.close()).rejects.toThrow("has no review 9");
});

it("injects a status by matcher and count, free of charge", async () => {
  const { forge, get, base } = await setUp("github");
  const fault = forge.inject({ match: "/user", after: 1, times: 2, status: 502, body: "<html>" });
  for (const path of ["/user", base, "/user", "/user", "/user"]) await get(path);
  expect(forge.log.requests.map(({ status }) => status)).toEqual([200, 200, 502, 502, 200]);
  expect([fault.hits, forge.log.charged]).toEqual([2, 3]);
});

it("lays a fault's headers over the real answer", async () => {
  const { forge, get } = await setUp("github");
  forge.inject({ headers: { date: null, "x-ratelimit-remaining": "3" } });
  const { headers, json } = await get("/user");
  expect([headers.date, headers["x-ratelimit-remaining"], json.login]).toEqual([undefined, "3", forge.login]);
});

it.each([
  ["reset", "socket hang up"],
  ["cut", "aborted"],
])("fails a request by %s", async (network, message) => {
  const { forge, get } = await setUp("github");
  forge.inject({ network });
  await expect(get("/user")).rejects.toThrow(message);
});

it.each(["hang", "stall"])("holds a request by %s until it closes", async (network) => {
  const { forge, get } = await setUp("github");
  const fault = forge.inject({ network });
  const held = expect(get("/user")).rejects.toMatchObject({ code: "ECONNRESET" });
  await vi.waitUntil(() => fault.hits === 1, 30_000);
  await get("/user");
  expect(forge.log.peakConcurrency).toBe(2);
  await forge.close();
  await held;
});

it("compresses for a client that asks", async () => {
  const { get, send } = await setUp("github", { gzip: true });
  const packed = await buffer(await send("/user", { headers: { "accept-encoding": "gzip" } }));
  expect(gunzipSync(packed).toString()).toBe((await get("/user")).body);
});
