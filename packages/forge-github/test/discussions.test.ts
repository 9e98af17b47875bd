import { rmSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "@x/forge-suite";
import { readEarlier } from "@x/mirror";
import { DAY, HOUR, MINUTE } from "@x/test-forge";
import { expect, it } from "vitest";
import { adapter, expectDiscussions, listener } from "./adapter.js";

const WEEK = 7 * DAY;
const kind = adapter.layout.kinds.find(({ name }) => name === "discussion");
const isListing = ({ body }) => body.includes("query Discussions");

async function withDiscussions(count, options) {
  const world = await setUp(adapter, { issues: 1 }, options);
  const { discussions } = world.project;
  const all = Array.from({ length: count }, () => {
    world.clock.advance(HOUR);
    const discussion = discussions.open();
    discussions.reply(discussions.comment(discussion));
    return discussion;
  });
  return { ...world, discussions, all };
}

it("mirrors every discussion with all its comments and replies, outside the index", async () => {
  const world = await withDiscussions(12);
  const { discussions, all, sync, read } = world;
  for (let n = 0; n < 65; n++) discussions.comment(all[0], `Comment ${n}`);
  for (let n = 0; n < 125; n++) discussions.reply(all[0].comments.at(-1), `Reply ${n}`);
  discussions.chooseAnswer(all[1], all[1].comments[0]);
  discussions.close(all[1]);
  expect(await sync()).toMatchObject({ state: "complete", backfillInProgress: false });
  expectDiscussions(world);
  world.expectMirrored();
  expect(read("changed-items.json")).toEqual([]);
});

it("asks hourly for what changed, and rewrites nothing else", async () => {
  const world = await withDiscussions(25);
  const { discussions, all, sync, server } = world;
  await sync();
  await sync();
  expect(server.log.total).toBe(2);
  discussions.comment(all[0], "New");
  discussions.reply(all.at(-1).comments[0], "Moves no timestamp");
  discussions.open();
  expect((await sync({ afterMs: HOUR })).itemsChanged).toBe(3);
  expect(server.log.matching("/graphql")).toHaveLength(1);
  expectDiscussions(world);
});

it("finds edits, deletions and lost files weekly, and keeps the earlier words", async () => {
  const world = await withDiscussions(25);
  const { discussions, all, sync, server, dir, meta, read } = world;
  await sync();
  discussions.edit(all[0].comments[0].replies[0], "Edited");
  discussions.delete(all[1]);
  rmSync(join(dir, all[2].dir), { recursive: true });
  await sync({ afterMs: WEEK });
  expectDiscussions(world);
  expect(readEarlier(dir, { kind, number: all[0].number })).toMatchObject([
    { text: "A reply.", change: "edited" },
  ]);
  expect([meta(all[1]).gone.reason, read(`${all[1].dir}/comments.json`).length]).toEqual(["deleted", 1]);
  // What changed, three pages, and the one that they lack.
  expect(server.log.matching("/graphql").filter(({ body }) => body.includes("iscussion"))).toHaveLength(5);
});

it("restores a deleted file in the next run", async () => {
  const world = await withDiscussions(1);
  await world.sync();
  rmSync(join(world.dir, world.all[0].dir, "comments.json"));
  await world.sync();
  expectDiscussions(world);
});

it("goes on from where GraphQL's quota ran out", async () => {
  const world = await withDiscussions(45, { quota: { graphql: 10 } });
  const { sync, status } = world;
  expect((await sync()).state).toBe("complete");
  expect(status().gaps).toMatchObject([{ path: "discussions" }]);
  await sync({ afterMs: HOUR + MINUTE });
  await sync({ afterMs: HOUR + MINUTE });
  expectDiscussions(world);
  expect(status().gaps).toEqual([]);
});

it("names a missing permission once, and catches up when it is granted", async () => {
  const world = await withDiscussions(2);
  const { sync, server, status } = world;
  server.denied.add("discussions");
  const heard = listener();
  for (const afterMs of [HOUR, WEEK]) expect((await sync({ ...heard, afterMs })).state).toBe("complete");
  const reason = 'The token lacks the permission "Discussions: read".';
  expect(heard.warnings).toEqual([`discussions is unavailable. ${reason}`]);
  expect(status().gaps).toEqual([{ path: "discussions", gap: "unavailable", reason }]);
  server.denied.clear();
  await sync();
  expectDiscussions(world);
  expect(status().gaps).toEqual([]);
});

it.each([
  ["the permission is withdrawn", ({ server }) => void server.denied.add("discussions")],
  ["they are turned off", ({ discussions }) => void (discussions.enabled = false)],
  [
    "GraphQL is down",
    ({ server }) => void server.inject({ match: "/graphql", status: 502, times: Infinity }),
  ],
  ["there is no token", () => ({ token: undefined })],
])("calls none deleted when %s", async (_name, change) => {
  const world = await withDiscussions(2);
  await world.sync();
  const kept = world.snapshot(/^discussions/);
  expect((await world.sync({ afterMs: WEEK, ...change(world) })).state).toBe("complete");
  expect(world.snapshot(/^discussions/)).toEqual(kept);
});

it.each([{ afterMs: WEEK }, { reconcile: true }])(
  "asks for none where there are none, until a pass finds them on: %j",
  async (pass) => {
    const world = await withDiscussions(0);
    const { sync, server, project } = world;
    await sync();
    await sync({ afterMs: DAY });
    expect(server.log.total).toBe(2);
    project.discussions.open();
    await sync(pass);
    expectDiscussions(world);
  },
);

it("asks for smaller pages, and leaves a gap for the one discussion that is too heavy", async () => {
  const world = await withDiscussions(3);
  const { sync, server, all, status } = world;
  // The newest comes first, so every first page holds it.
  const isHeavy = (request) => {
    const { after, withComments, id } = JSON.parse(request.body || "{}").variables ?? {};
    return id !== undefined || (isListing(request) && withComments && !after);
  };
  const fault = server.inject({ match: isHeavy, status: 502, times: Infinity });
  expect((await sync()).state).toBe("complete");
  expect(status().gaps.map(({ path }) => path)).toEqual([`${all[2].dir}/comments.json`]);
  expect(world.read(`${all[0].dir}/comments.json`)).toHaveLength(1);
  fault.remove();
  await sync({ afterMs: HOUR });
  expectDiscussions(world);
});
