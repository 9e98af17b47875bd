import { once } from "node:events";
import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { attribute, elements } from "./dom.js";
import { PNG, setUp } from "./setup.js";

async function served(body) {
  const world = await setUp();
  const issue = world.project.openIssue({ title: "A secret plan", body });
  await world.sync();
  return { ...world, path: world.pathOf(issue), reader: await world.start() };
}

/** Unlike `fetch`, this sends the path and the headers exactly as they are given. */
async function ask({ url }, path, options) {
  const { hostname, port } = new URL(url);
  const [response] = await once(request({ hostname, port, path, ...options }).end(), "response");
  return { status: response.statusCode, body: await text(response) };
}

it("listens on loopback alone, below a path that is new each time", async () => {
  const addresses = [];
  const note = ({ server }) => addresses.push(server.address().address);
  const { reader, start } = await served();
  subscribe("http.server.request.start", note);
  onTestFinished(() => void unsubscribe("http.server.request.start", note));
  await reader.page();
  expect(addresses).toEqual(["127.0.0.1"]);
  expect(reader.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
  expect(new URL((await start()).url).pathname).not.toBe(new URL(reader.url).pathname);
});

it("answers only to its own name and port", async () => {
  const { reader, path } = await served();
  const { port, pathname } = new URL(reader.url);
  const as = (host) => ask(reader, pathname + path, { headers: { host } });
  expect((await as(`localhost:${port}`)).body).toContain("A secret plan");
  for (const host of [`other.example:${port}`, `127.0.0.1.example:${port}`, "localhost", "127.0.0.1:1"]) {
    expect(await as(host)).toEqual({ status: 403, body: expect.stringMatching(/^The reader answers only/) });
  }
});

it("gives nothing away without its whole prefix", async () => {
  const { reader, path } = await served();
  const secret = new URL(reader.url).pathname.slice(1, -1);
  for (const each of ["/", `/${path}`, "/assets/style.css", `/${secret.slice(1)}/`, `/${secret}0/`, "//"]) {
    const { status, body } = await ask(reader, each);
    expect(status).toBe(404);
    expect(body).toMatch(/^This is not the reader's whole address/);
  }
});

it("lets the address for a browser's command line be used once", async () => {
  const { reader } = await served();
  expect(reader.launchUrl).not.toContain(new URL(reader.url).pathname);
  expect((await fetch(reader.launchUrl)).url).toBe(reader.url);
  expect((await fetch(reader.launchUrl)).status).toBe(404);
});

it("changes state only by a POST from its own origin", async () => {
  const { reader, storage } = await served();
  const fields = { mirror: "acme-widgets", item: "#1" };
  const foreign = [
    {},
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { origin: "null", "sec-fetch-site": "same-site" },
  ];
  for (const action of ["read", "snooze", "unsnooze"]) {
    expect((await reader.get(`${action}?${new URLSearchParams(fields)}`)).status).toBe(405);
    expect((await reader.get(action, { method: "PUT" })).status).toBe(405);
    for (const headers of foreign) expect((await reader.post(action, fields, headers)).status).toBe(403);
  }
  expect((await reader.post("snooze", { ...fields, padding: "x".repeat(5000) })).status).toBe(413);
  expect(existsSync(storage.stateDir)).toBe(false);
  expect((await reader.post("snooze", fields)).status).toBe(200);
  expect(existsSync(storage.stateDir)).toBe(true);
});

it("routes by number, and never to a file", async () => {
  const { reader, path } = await served();
  const { pathname } = new URL(reader.url);
  const paths = [
    ...["manifest.json", "issues/1/issue.json", "issues/../manifest.json", "issues/%2e%2e/1", "issues/1e0"],
    ...["attachments/index.json", "attachments/../manifest.json", "issues/1-files", "issues/%", "issues/-1"],
  ].map((each) => `acme-widgets/${each}`);
  for (const each of [...paths, "assets/../package.json", "constructor", `${path}%00`]) {
    expect((await ask(reader, pathname + each)).status, each).toBe(404);
  }
});

it("sends its policy with every answer, and lets no other origin read or a browser store any", async () => {
  const { reader, path } = await served();
  for (const each of ["", path, "assets/page.js", "nothing", "/"]) {
    const headers = Object.fromEntries((await reader.get(each)).headers);
    expect(headers["content-security-policy"]).toMatch(/^default-src 'none';.*frame-ancestors 'none'$/);
    expect(headers).toMatchObject({
      "cache-control": "no-store",
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
      "cross-origin-resource-policy": "same-origin",
    });
    expect(headers).not.toHaveProperty("access-control-allow-origin");
  }
});

it("shows a saved picture or video inline, and makes an SVG or HTML file a download", async () => {
  const names = ["a.png", "b.mp4", "c.svg", "d.html", "e.png"].map((name) => `https://files.example/${name}`);
  const { reader, attach, path } = await served(names.map((link) => `![](${link})`).join("\n"));
  const types = ["image/png", "video/mp4", "image/svg+xml", "text/html", "text/html"];
  attach(...names.map((link, at) => [link, types[at], at === 0 ? PNG : `content ${at}`]));
  const html = await reader.page(path);
  const [picture, video] = ["img", "video"].map((name) => attribute(elements(html, name)[0], "src"));
  expect(Buffer.from(await (await reader.get(picture)).arrayBuffer())).toEqual(PNG);
  const part = await reader.get(video, { headers: { range: "bytes=1-3" } });
  expect([part.status, part.headers.get("content-range"), await part.text()]).toEqual([
    206,
    "bytes 1-3/9",
    "ont",
  ]);
  const downloads = elements(html, "a").filter((a) => attribute(a, "download"));
  expect(downloads.map((a) => attribute(a, "download"))).toEqual(["c.svg", "d.html", "e.png"]);
  for (const link of downloads) {
    const { headers } = await reader.get(attribute(link, "href"));
    expect(headers.get("content-type")).toBe("application/octet-stream");
    expect(headers.get("content-disposition")).toBe("attachment");
  }
});

it("does not follow an attachment that is a symbolic link", async () => {
  const { reader, attach, path, dir, scratch } = await served("![](https://files.example/a.png)");
  attach(["https://files.example/a.png", "image/png", PNG]);
  const src = attribute(elements(await reader.page(path), "img")[0], "src");
  const file = join(
    dir,
    "attachments",
    readdirSync(join(dir, "attachments")).find((name) => name.length === 64),
  );
  writeFileSync(join(scratch, "private"), "private");
  rmSync(file);
  symlinkSync(join(scratch, "private"), file);
  expect((await reader.get(src)).status).toBe(404);
});

it("names a port that is taken, and stops at its signal", async () => {
  const { reader, start, open } = await served();
  const port = Number(new URL(reader.url).port);
  await expect(start([open()], { port })).rejects.toMatchObject({
    code: "ERR_PORT_UNAVAILABLE",
    message: expect.stringContaining(`Port ${port} cannot be used`),
  });
  const stop = new AbortController();
  const other = await start([open()], { signal: stop.signal });
  expect((await other.get("")).status).toBe(200);
  stop.abort();
  await other.closed;
});
