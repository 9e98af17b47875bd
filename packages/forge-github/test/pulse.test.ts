import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "@x/forge-suite";
import { DAY, HOUR, MINUTE, writeRustMirror } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { adapter, expectExtras } from "./adapter.js";

const WEEK = 7 * DAY;
const ITEM = /\/(?:issues|pulls)\/(\d+)/;
const fetched = (server) => [
  ...new Set(server.log.matching(ITEM).map(({ url }) => Number(ITEM.exec(url)[1]))),
];
const batchOf = ({ path, body }) => (path === "/graphql" ? (JSON.parse(body).variables.ids?.length ?? 0) : 0);

/** Two issues and two pull requests, none of which is in the first pass's thirteenth. */
async function mirrored(options) {
  const world = await setUp(adapter, {}, options);
  const { project } = world;
  const [issue, other, pull] = [
    project.openIssue(),
    project.openIssue(),
    project.openReview(),
    project.openReview(),
  ];
  const ids = {
    comment: project.comment(issue),
    ofPull: project.comment(pull),
    thread: project.reviewComment(pull),
  };
  project.startChecks(pull);
  project.finishChecks(pull, "success");
  await world.sync();
  return { ...world, issue, other, pull, ...ids };
}

describe("the weekly pass", () => {
  it.each([
    ["an edited comment", "issue", (w) => w.project.editComment(w.issue, w.comment, "Edited")],
    ["a deleted comment", "pull", (w) => w.project.deleteComment(w.pull, w.ofPull)],
    ["a deleted review comment", "pull", (w) => w.project.deleteComment(w.pull, w.thread)],
    ["a reaction to an issue", "issue", (w) => w.project.react(w.issue)],
    ["a reaction to a comment", "pull", (w) => w.project.react(w.pull, w.ofPull)],
    ["a cross-reference", "issue", (w) => w.project.crossReference(w.issue, w.other)],
    ["a moved base", "pull", (w) => w.project.moveBase(w.pull)],
    ["a file that was cut short", "pull", (w) => writeFileSync(join(w.dir, w.pull.dir, "threads.json"), "[")],
    ["a file that was emptied", "pull", (w) => writeFileSync(join(w.dir, w.pull.dir, "reviews.json"), "[]")],
  ])("finds %s, and fetches no other item", async (_name, which, change) => {
    const world = await mirrored();
    world.clock.advance(MINUTE);
    world.project.silently(() => change(world));
    await world.sync({ afterMs: WEEK });
    world.expectMirrored();
    expectExtras(world, world.pull);
    expect(fetched(world.server)).toEqual([world[which].number]);
  });

  it("takes each item through REST once in thirteen passes, conditionally", async () => {
    const { sync, server } = await setUp(adapter, { issues: 15 });
    await sync();
    const numbers = [];
    for (let pass = 0; pass < 13; pass++) {
      await sync({ afterMs: WEEK });
      numbers.push(...fetched(server));
      expect(server.log.matching(ITEM).filter(({ status }) => status !== 304)).toEqual([]);
    }
    expect(numbers.sort((a, b) => a - b)).toEqual(Array.from({ length: 15 }, (_, at) => at + 1));
  });

  it("goes to REST for an item with more comments than a pulse sees", async () => {
    const { sync, project, issue, comment, expectMirrored } = await mirrored();
    for (let n = 0; n < 100; n++) project.comment(issue);
    project.openIssue();
    await sync();
    project.silently(() => project.editComment(issue, comment, "Edited"));
    await sync({ afterMs: WEEK });
    expectMirrored();
  });

  it("stands in for the daily poll of approved pull requests", async () => {
    const { sync, project, server, pull } = await mirrored();
    project.approve(pull);
    await sync();
    for (const afterMs of [DAY, WEEK, MINUTE]) {
      await sync({ afterMs });
      expect(fetched(server)).toEqual([]);
    }
  });
});

describe("the hourly pulse", () => {
  it.each([
    ["a resolved thread", (w) => w.project.resolveThread(w.pull, w.thread)],
    ["a conflict", (w) => w.project.setMergeable(w.pull, false)],
    [
      "a conflict that GitHub must first work out",
      (w) => [w.project.setMergeable(w.pull, false), w.project.forgetMergeability(w.pull)],
    ],
    ["a late check", (w) => w.project.startChecks(w.pull, ["late"])],
    ["a late status", (w) => w.project.setStatus(w.pull, "ci", "failure")],
  ])("brings %s, while a run inside the hour makes two requests", async (_name, change) => {
    const world = await mirrored();
    change(world);
    await world.sync({ afterMs: 50 * MINUTE });
    expect(world.server.log.total).toBe(2);
    await world.sync({ afterMs: 10 * MINUTE });
    world.expectMirrored();
    expectExtras(world, world.pull);
    expect(fetched(world.server)).toEqual([world.pull.number]);
  });

  it("asks about open pull requests alone, and fetches none for a base that moved or an answer that was forgotten", async () => {
    const { sync, project, server, pull } = await mirrored();
    project.moveBase(pull);
    project.forgetMergeability(pull);
    await sync({ afterMs: HOUR });
    expect([fetched(server), server.log.matching("/graphql").map(batchOf)]).toEqual([[], [2, 1]]);
  });

  it("gives an adopted mirror's pull requests their new files, while half the quota is left", async () => {
    const world = await setUp(adapter, { issues: 1, reviews: 2 });
    const { sync, project, server, dir, clock, status } = world;
    await writeRustMirror(project, dir);
    await sync();
    clock.advance(HOUR);
    server.setRemaining(2000, server.token);
    await sync({ afterMs: 0 });
    expect([fetched(server), status({ deep: true }).state]).toEqual([[], "complete"]);
    await sync({ afterMs: HOUR });
    project.openItems("review").forEach((pull) => expectExtras(world, pull));
  });
});

describe("threads", () => {
  it("are all there beyond a page, on a closed pull request too, without a private draft", async () => {
    const world = await setUp(adapter, {}, { enterprise: true });
    const pull = world.project.openReview();
    const ids = Array.from({ length: 102 }, () => world.project.reviewComment(pull));
    world.project.resolveThread(pull, ids.at(-1));
    world.project.draftReviewComment(pull);
    world.project.merge(pull);
    await world.sync({ closed: true });
    expect(world.read(`${pull.dir}/threads.json`)).toHaveLength(102);
    expectExtras(world, pull);
  });

  it("reach a pull request that closed while GraphQL was down", async () => {
    const world = await setUp(adapter, {});
    await world.sync();
    const pull = world.project.openReview();
    world.project.reviewComment(pull);
    world.project.merge(pull);
    const fault = world.server.inject({ match: "/graphql", status: 502, times: Infinity });
    await world.sync();
    fault.remove();
    await world.sync({ afterMs: WEEK });
    expectExtras(world, pull);
  });

  it("are not asked for without a token", async () => {
    const { sync, server, paths, manifest } = await setUp(adapter);
    await sync({ token: undefined });
    await sync({ token: undefined, afterMs: WEEK });
    expect([
      server.log.matching("/graphql"),
      paths().filter((path) => path.endsWith("threads.json")),
    ]).toEqual([[], []]);
    expect(manifest().unsupported_resources).toEqual(["GitHub Discussions", "resolution of review threads"]);
  });
});

describe("when GraphQL fails", () => {
  const inside200 = (body) => ({ status: 200, body });
  const error = (fields) => ({ message: "Something went wrong", ...fields });

  it.each([
    ["an old server", { status: 404 }],
    ["a token that it refuses", { status: 401 }],
    ["a gateway that refuses POST", { status: 405, body: "<html>" }],
    ["a rejected field", inside200({ errors: [error({ extensions: { code: "undefinedField" } })] })],
    [
      "null nodes",
      inside200({
        data: { nodes: [null, null] },
        errors: [error({ type: "NOT_FOUND", path: ["nodes", 0] })],
      }),
    ],
    ["nodes with holes", inside200({ data: { nodes: [{ updatedAt: null }, {}] } })],
    [
      "its resource limits",
      inside200({ data: { nodes: [] }, errors: [error({ type: "RESOURCE_LIMITS_EXCEEDED" })] }),
    ],
    ["an answer that is no JSON", inside200("<html>")],
    ["timeouts", { status: 502 }],
    ["a broken connection", { network: "reset" }],
    ["an exhausted quota", undefined],
  ])("with %s, REST finds everything, and threads are marked until it is back", async (_name, fault) => {
    const world = await mirrored();
    const { sync, project, server, clock, issue, pull, read, status } = world;
    project.react(issue, world.comment);
    project.setStatus(pull, "ci", "success");
    project.resolveThread(pull, world.thread);
    clock.advance(WEEK);
    if (fault) server.inject({ ...fault, match: "/graphql", times: Infinity });
    else server.setRemaining(0, server.token, "graphql");
    expect(await sync({ afterMs: 0 })).toMatchObject({
      state: "complete",
      stopped: null,
      reconciliationInProgress: false,
    });
    world.expectMirrored();
    expect(read(`${pull.dir}/statuses.json`)).toHaveLength(1);
    expect(status().gaps.map(({ path }) => path)).toEqual([`${pull.dir}/threads.json`]);
    expect(server.log.matching("/graphql").length).toBeLessThanOrEqual(6);

    server.clearFaults();
    await sync({ afterMs: HOUR });
    expectExtras(world, pull);
    expect(status().gaps).toEqual([]);
  });

  it("halves a batch that times out, and remembers the size for a day", async () => {
    const { sync, server } = await setUp(adapter, { issues: 12 });
    const fault = server.inject({ match: (request) => batchOf(request) > 4, status: 504, times: Infinity });
    const batches = () => server.log.matching("/graphql").map(batchOf);
    await sync();
    expect(batches()).toEqual([12, 6, 3, 3, 3, 3]);
    await sync({ reconcile: true });
    expect([batches(), fetched(server)]).toEqual([[3, 3, 3, 3], []]);
    fault.remove();
    await sync({ afterMs: WEEK });
    expect(batches()).toEqual([12]);
  });

  it("leaves only the item that is too heavy to REST", async () => {
    const { sync, server, project } = await setUp(adapter, { issues: 12 });
    await sync();
    const { node_id: id } = project.expectedRow("issue", 5);
    server.inject({ match: ({ body }) => body.includes(id), status: 502, times: Infinity });
    await sync({ afterMs: WEEK });
    expect(fetched(server)).toEqual([5]);
  });
});
