import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import {
  findAttachment,
  forgetEarlier,
  lockMirror,
  publishableAttachments,
  readAttachments,
} from "../src/index.js";
import { DAY, httpError, MemoryForge, ticket } from "./memory-forge.js";

/** A forge whose uploads are the links below /files/. Each holds its own address. */
function withUploads(...bodies) {
  const forge = new MemoryForge(1);
  const asked = [];
  const failures = new Map();
  const download = async (link, sink) => {
    asked.push(link);
    sink.write(Buffer.from(link));
    if (failures.has(link)) throw failures.get(link);
    return { contentType: link.endsWith("login") ? "text/html" : undefined };
  };
  const find = (link) =>
    link.startsWith("/files/") ? { id: link, download: (sink) => download(link, sink) } : undefined;
  forge.extras.uploads = () => ({ find, hasToken: forge.authenticated });
  function write(...texts) {
    forge.tickets.get(1).notes = texts.map((body, id) => ({ id, body }));
    forge.edit(1);
  }
  async function sync(options) {
    asked.length = 0;
    const report = await forge.sync({ attachments: true, ...options });
    return { ...report, asked: [...asked] };
  }
  write(...bodies);
  const index = () => forge.read("attachments/index.json");
  return { forge, failures, write, sync, index, files: () => readdirSync(join(forge.dir, "attachments")) };
}

it("saves nothing unless asked, and then each file once, also from items stored before", async () => {
  const { forge, sync, index } = withUploads("![a](/files/a.png) /other/b.png", "Again: /files/a.png?v=2");
  await sync({ attachments: false });
  expect(existsSync(join(forge.dir, "attachments"))).toBe(false);
  expect((await sync()).asked).toEqual(["/files/a.png"]);
  const sha256 = createHash("sha256").update("/files/a.png").digest("hex");
  const file = `attachments/${sha256}.png`;
  expect(index()).toEqual({ "/files/a.png": { file, sha256, bytes: 12, content_type: "image/png" } });
  expect(readFileSync(join(forge.dir, file), "utf8")).toBe("/files/a.png");
  rmSync(join(forge.dir, ".forge-sync/cache"), { recursive: true });
  expect((await sync({ reconcile: true })).asked).toEqual([]);
  expect(forge.status().problems).toEqual([]);
});

it("gives no extension to what could run, and takes no login page for a file", async () => {
  const { sync, index } = withUploads("/files/a.svg /files/b.html /files/login");
  await sync();
  expect(Object.values(index())).toMatchObject([
    { file: expect.stringMatching(/\/\w{64}$/) },
    { file: expect.stringMatching(/\/\w{64}$/) },
    { unavailable: expect.stringContaining("login") },
  ]);
});

it("makes a failure a gap that is said once, keeps no piece of it, and asks again later", async () => {
  const { forge, failures, sync, index, files } = withUploads("/files/gone /files/flaky /files/fine");
  failures.set("/files/gone", httpError(404)).set("/files/flaky", httpError(502));
  expect((await sync()).state).toBe("complete");
  expect(forge.warnings).toEqual([expect.stringContaining("2 linked files are not saved")]);
  expect([index()["/files/gone"], files().length]).toEqual([{ unavailable: "HTTP 404" }, 2]);
  expect(forge.status().gaps).toMatchObject([{ path: "attachments" }]);
  failures.delete("/files/flaky");
  expect([(await sync()).asked, forge.warnings]).toEqual([["/files/flaky"], []]);
  expect((await sync({ reconcile: true })).asked).toEqual(["/files/gone"]);
  forge.authenticated = true;
  expect((await sync()).asked).toEqual(["/files/gone"]);
  failures.clear();
  expect((await sync({ afterMs: 30 * DAY })).asked).toEqual(["/files/gone"]);
  expect(forge.status().gaps).toEqual([]);
});

it.each([429, 503])("leaves the rest for the next run when the host answers %i", async (status) => {
  const links = Array.from({ length: 40 }, (_, at) => `/files/${at}`);
  const { failures, sync, files } = withUploads(links.join(" "));
  for (const link of links) failures.set(link, httpError(status));
  expect((await sync()).asked.length).toBeLessThan(20);
  failures.clear();
  await sync();
  expect(files()).toHaveLength(41);
});

it("saves what the fetched items link to although the quota has run out", async () => {
  const { forge, sync } = withUploads("/files/a");
  for (let made = 0; made < 9; made++) forge.add();
  forge.edit(1);
  forge.quota = 22;
  expect(await sync()).toMatchObject({ stopped: { reason: "quota" }, asked: ["/files/a"] });
});

it("fetches a file again that was cut or removed", async () => {
  const { forge, sync, index } = withUploads("/files/a /files/b");
  await sync();
  writeFileSync(join(forge.dir, index()["/files/a"].file), "");
  rmSync(join(forge.dir, index()["/files/b"].file));
  expect((await sync()).asked).toEqual(["/files/a", "/files/b"]);
});

it("finds a changed byte in a deep check, and mends it in a reconciliation", async () => {
  const { forge, sync, index } = withUploads("/files/a /files/b");
  await sync();
  const { file } = index()["/files/a"];
  writeFileSync(join(forge.dir, file), "/files/x");
  expect(forge.status().problems).toEqual([{ path: file, problem: "unreadable" }]);
  expect((await sync({ reconcile: true })).asked).toEqual(["/files/a"]);
  expect(forge.status().problems).toEqual([]);
});

it("fetches nothing again after a kill or a damage that cost the index", async () => {
  const { forge, sync, index } = withUploads("/files/a.png /files/b");
  await sync();
  const before = index();
  writeFileSync(join(forge.dir, "attachments/index.json"), "{");
  expect(forge.status().problems).toEqual([{ path: "attachments/index.json", problem: "unreadable" }]);
  expect([(await sync()).asked, index()]).toEqual([[], before]);
});

it("keeps an erased text's file from publishing, even in a run without the option, until it is forgotten", async () => {
  const { forge, write, sync, index, files } = withUploads("/files/shared", "/files/secret /files/shared");
  await sync();
  write("/files/shared");
  await sync({ attachments: false });
  expect([index()["/files/secret"].unlinked, files().length]).toEqual([true, 3]);
  expect(Object.keys(publishableAttachments(forge.dir))).toEqual(["/files/shared"]);
  const store = await lockMirror(forge.dir);
  await forgetEarlier(store, forge.normaliser, { kind: ticket, number: 1 });
  await store.close();
  expect([Object.keys(index()), files().length]).toEqual([["/files/shared"], 2]);
});

it("reads no entry that leads out of the directory, and finds a link as a renderer writes it", async () => {
  const { forge, sync, index } = withUploads("/files/é.png");
  await sync();
  const stray = { ...index()["/files/é.png"], file: "attachments/../manifest.json" };
  writeFileSync(join(forge.dir, "attachments/index.json"), JSON.stringify({ ...index(), stray }));
  const attachments = readAttachments(forge.dir);
  expect([...attachments.keys()]).toEqual(["/files/é.png"]);
  expect(findAttachment(attachments, "/files/%C3%A9.png?x")).toMatchObject({ bytes: 13 });
});
