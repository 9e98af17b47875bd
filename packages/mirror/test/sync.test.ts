import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { defineKind, isCaughtUp, lacksPermission, readEarlier } from "../src/index.js";
import { DAY, HOUR, httpError, MemoryForge, ticket } from "./memory-forge.js";

async function mirrored(count, settings = {}) {
  const forge = Object.assign(new MemoryForge(count), settings);
  await forge.sync();
  return forge;
}

describe("a sync", () => {
  it("fetches every open item, newest first, and then only what changed", async () => {
    const forge = await mirrored(7);
    expect(forge.fetched).toEqual([7, 6, 5, 4, 3, 2, 1]);
    expect(await forge.sync()).toMatchObject({ state: "complete", itemsChanged: 0 });
    expect(forge.requests).toEqual(["changed 0"]);
    forge.edit(2, { title: "New" });
    forge.edit(3, { open: false });
    expect(await forge.sync()).toMatchObject({ itemsChanged: 2, counts: { open_issues: 6 } });
    expect(forge.fetched).toEqual([3, 2]);
    expect(forge.read("tickets/2/ticket.json").title).toBe("New");
    expect(forge.read("index.json").map(({ number }) => number)).toEqual([1, 2, 4, 5, 6, 7]);
    expect(forge.status()).toMatchObject({ state: "complete", problems: [], gaps: [] });
  });

  it("goes on with a listing where the quota or an outage stopped it", async () => {
    const forge = Object.assign(new MemoryForge(20), { quota: 3 });
    expect(await forge.sync()).toMatchObject({ state: "partial", stopped: { reason: "quota" } });
    forge.quota = Infinity;
    forge.faults.set(/open 15/, httpError(503));
    await expect(forge.sync()).rejects.toThrow("503");
    forge.faults.clear();
    await forge.sync();
    expect(forge.requests.filter((name) => name.startsWith("open"))).toEqual(["open 15"]);
    expect(forge.status()).toMatchObject({ state: "complete", details: { current: 20 } });
  });

  it("fetches an item whose row changed silently, but not because revisions are made anew", async () => {
    const forge = await mirrored(2);
    forge.extras.start = async () => ({ unsupported: [], relistOpen: true });
    forge.tickets.get(1).row.revision = "1:other";
    forge.tickets.get(2).row.revision = "2:other";
    await forge.sync();
    expect(forge.fetched).toEqual([1]);
  });

  it("fetches the lists of the whole project once a week", async () => {
    const forge = await mirrored(1);
    forge.labels = ["bug", "docs"];
    await forge.sync({ afterMs: 6 * DAY });
    expect(forge.read("labels.json")).toEqual(["bug"]);
    await forge.sync({ afterMs: DAY });
    expect(forge.read("labels.json")).toEqual(["bug", "docs"]);
  });

  it("stays consistent when a forge gains a file, and adds it in the weekly pass", async () => {
    const forge = await mirrored(2);
    const added = { file: "votes.json", required: false, added: true };
    forge.kind = defineKind({ ...ticket, parts: [...ticket.parts, added] });
    expect(forge.status()).toMatchObject({ state: "complete", problems: [] });
    await forge.sync();
    expect(forge.fetched).toEqual([]);
    await forge.sync({ afterMs: 7 * DAY });
    rmSync(join(forge.dir, "tickets/1/votes.json"));
    expect(forge.status().problems).toEqual([{ path: "tickets/1/votes.json", problem: "missing" }]);
  });
});

describe("a failure", () => {
  it("of one required part is a gap, and the item's other parts arrive", async () => {
    const forge = await mirrored(1);
    forge.edit(1, { title: "New" });
    forge.faults.set(/1\/notes/, httpError(500));
    expect((await forge.sync()).state).toBe("complete");
    expect(forge.read("tickets/1/ticket.json").title).toBe("New");
    expect(forge.status().gaps).toEqual([
      { path: "tickets/1/notes.json", gap: "unavailable", reason: "HTTP 500" },
    ]);
  });

  it("of every required part owes the item, and lets the cursor move", async () => {
    const forge = await mirrored(2);
    forge.edit(1, { title: "New" });
    forge.edit(2, { title: "New" });
    forge.faults.set(/1\/(notes|ticket)/, httpError(500));
    await expect(forge.sync()).rejects.toThrow("Could not mirror tickets/1: HTTP 500");
    expect(forge.manifest).toMatchObject({ state: "failed", owed: ["tickets/1"] });
    expect([isCaughtUp(forge.manifest), Date.parse(forge.manifest.cursor.next_safe)]).toEqual([
      true,
      forge.now,
    ]);
    forge.faults.clear();
    await forge.sync({ afterMs: HOUR });
    expect([forge.fetched, forge.read("tickets/1/ticket.json").title]).toEqual([[1], "New"]);
  });

  it("for want of a permission is said once, tried on one item a run, and mended when it is granted", async () => {
    const forge = await mirrored(4, { faults: new Map([[/links/, lacksPermission("Links")]]) });
    expect(forge.warnings).toEqual(['links.json is unavailable. The token lacks the permission "Links".']);
    expect(forge.status().gaps).toHaveLength(4);
    await forge.sync();
    expect([forge.warnings, forge.fetched.length]).toEqual([[], 1]);
    forge.faults.clear();
    await forge.sync();
    expect(forge.status()).toMatchObject({ state: "complete", gaps: [] });
  });

  it("of a weekly list keeps the stored one, and is tried again in the next run", async () => {
    const forge = await mirrored(1);
    forge.faults.set(/labels/, httpError(502));
    expect((await forge.sync({ afterMs: 7 * DAY })).state).toBe("complete");
    expect(forge.read("labels.json")).toEqual(["bug"]);
    expect(forge.status().gaps).toEqual([{ path: "labels.json", gap: "unavailable", reason: "HTTP 502" }]);
    forge.faults.clear();
    await forge.sync();
    expect(forge.status().gaps).toEqual([]);
  });
});

describe("what is stored", () => {
  it.each([
    ["with", () => undefined],
    ["without", (forge) => rmSync(join(forge.dir, "tickets/1/sync-meta.json"))],
  ])("is not replaced by another item under its number, %s its marker", async (_name, prepare) => {
    const forge = await mirrored(2);
    prepare(forge);
    forge.edit(1, { id: 999, title: "A stranger" });
    forge.edit(2, { title: "New" });
    await expect(forge.sync()).rejects.toMatchObject({ code: "ERR_ROLLED_BACK" });
    expect([100_000_001, 1, 2].map((number) => forge.read(`tickets/${number}/ticket.json`).title)).toEqual([
      "Ticket 1",
      "A stranger",
      "New",
    ]);
  });

  it("keeps every version of a text, and drops a deleted one that comes back", async () => {
    const forge = new MemoryForge(1);
    const kept = () =>
      readEarlier(forge.dir, { kind: ticket, number: 1 }).map(({ change, text }) => [change, text]);
    async function write(...bodies) {
      forge.tickets.get(1).notes = bodies.map((body, id) => ({ id, body }));
      forge.edit(1);
      await forge.sync();
    }
    await write("One", "Other");
    await write("Two");
    expect(kept()).toEqual([
      ["edited", "One"],
      ["deleted", "Other"],
    ]);
    await write("Three", "Other");
    expect(kept()).toEqual([
      ["edited", "One"],
      ["edited", "Two"],
    ]);
  });

  it.each([
    ["keeps", "New", [["edited", "Ticket 1"]]],
    ["saves no copy of", "Ticket 1", []],
  ])("%s a title that only a list row held when its item closed", async (_name, title, expected) => {
    const forge = Object.assign(new MemoryForge(1), { quota: 3 });
    await forge.sync();
    forge.edit(1, { open: false });
    forge.faults.set(/^1\//, httpError(400));
    forge.quota = Infinity;
    await expect(forge.sync()).rejects.toThrow("tickets/1");
    expect(forge.read("open-tickets.json")).toEqual([]);
    forge.faults.clear();
    forge.edit(1, { title });
    await forge.sync();
    const kept = readEarlier(forge.dir, { kind: ticket, number: 1 });
    expect(kept.map(({ change, text }) => [change, text])).toEqual(expected);
  });

  it("is not overwritten while its earlier text cannot be saved", async () => {
    const forge = await mirrored(1);
    writeFileSync(join(forge.dir, ".forge-sync/earlier"), "In the way");
    forge.edit(1, { title: "New" });
    await expect(forge.sync()).rejects.toThrow(/earlier/);
    expect(forge.read("tickets/1/ticket.json").title).toBe("Ticket 1");
  });
});

describe("the weekly pass", () => {
  const pulseOf = (verdictOf) => async (asked) =>
    new Map(
      asked.flatMap(({ item }) =>
        verdictOf(item.number) ? [[`tickets/${item.number}`, verdictOf(item.number)]] : [],
      ),
    );

  it("fetches what the pulse calls changed or cannot judge, what is damaged, and a thirteenth of the rest", async () => {
    const forge = await mirrored(26);
    forge.extras.pulse = pulseOf((number) => (number === 5 ? "changed" : number === 6 ? undefined : "same"));
    writeFileSync(join(forge.dir, "tickets/7/notes.json"), "[{");
    await forge.sync({ afterMs: 7 * DAY });
    expect(forge.fetched).toEqual([26, 13, 7, 6, 5]);
  });

  it("has fetched every item within thirteen weeks, whatever the pulse says", async () => {
    const forge = await mirrored(14);
    forge.extras.pulse = pulseOf(() => "same");
    const fetched = [];
    for (let week = 0; week < 13; week++) {
      await forge.sync({ afterMs: 7 * DAY });
      fetched.push(...forge.fetched);
    }
    expect(fetched.sort((a, b) => a - b)).toEqual([...forge.tickets.keys()]);
  });

  it("marks a deleted item gone, and keeps its files", async () => {
    const forge = await mirrored(3);
    forge.tickets.delete(3);
    await forge.sync({ reconcile: true });
    expect(forge.read("tickets/3/sync-meta.json").gone.reason).toBe("deleted");
    expect([existsSync(join(forge.dir, "tickets/3/notes.json")), forge.warnings]).toEqual([true, []]);
  });
});

describe("the project's visibility", () => {
  const visibility = ({ manifest }) => [manifest.visibility, manifest.visibility_unconfirmed];

  it("is asked after a run with a login that stored something, and not after an idle one", async () => {
    const forge = await mirrored(1, { authenticated: true });
    expect([forge.requests.at(-1), ...visibility(forge)]).toEqual(["project", "public", undefined]);
    forge.project.isPublic = false;
    await forge.sync();
    expect([forge.requests, ...visibility(forge)]).toEqual([["changed 0"], "public", undefined]);
    forge.edit(1, { title: "A secret" });
    await forge.sync();
    expect([forge.requests.at(-1), ...visibility(forge)]).toEqual(["project", "private", undefined]);
  });

  it.each([
    ["an item", 5],
    ["a list row alone", 1],
  ])("is unconfirmed if a run stops after storing %s, until a later run has asked", async (_name, quota) => {
    const forge = await mirrored(2, { authenticated: true });
    forge.project.isPublic = false;
    forge.edit(1, { title: "A secret" });
    forge.edit(2, { title: "A secret" });
    forge.quota = quota;
    await forge.sync();
    expect(visibility(forge)).toEqual(["public", true]);
    forge.quota = Infinity;
    await forge.sync();
    expect(visibility(forge)).toEqual(["private", undefined]);
  });

  it("is asked when only a weekly list changed", async () => {
    const forge = await mirrored(0, { authenticated: true });
    forge.project.isPublic = false;
    forge.labels = ["secret"];
    await forge.sync({ afterMs: 7 * DAY });
    expect(visibility(forge)).toEqual(["private", undefined]);
  });

  it("is public once a run without a login gets through", async () => {
    const forge = await mirrored(2, { authenticated: true, quota: 4 });
    Object.assign(forge, { authenticated: false, quota: Infinity });
    await forge.sync();
    expect(visibility(forge)).toEqual(["public", undefined]);
  });
});
