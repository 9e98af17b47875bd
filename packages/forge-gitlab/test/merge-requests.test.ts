import { existsSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "@x/forge-suite";
import { DAY, HOUR, people } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { gitlabNormaliser } from "../src/index.js";
import { adapter } from "./adapter.js";

function proposalOf({ read, dir, kindOf }, review) {
  const file = (name) =>
    existsSync(join(dir, review.dir, name)) ? read(`${review.dir}/${name}`) : undefined;
  return gitlabNormaliser.item(kindOf(review), file("merge-request.json"), file).proposal;
}

describe("a push to the target branch", () => {
  it("fetches only the merge requests whose status turns out to differ", async () => {
    const { sync, project, server, expectMirrored } = await setUp(adapter, {});
    const [clean, conflicting, turning] = [1, 2, 3].map(() => project.openReview());
    project.setMergeable(conflicting, false);
    await sync();
    project.pushToTargetBranch();
    await sync();
    expect(server.log.total).toBe(7);
    project.setMergeable(clean, true);
    for (const review of [conflicting, turning]) project.setMergeable(review, false);
    await sync();
    expect(server.log.matching("/changes").map(({ path }) => path)).toEqual([
      expect.stringContaining(`/${turning.number}/`),
    ]);
    expectMirrored();
  });

  it("leaves no merge request unknown once GitLab has its status", async () => {
    const world = await setUp(adapter, {});
    const review = world.project.openReview();
    world.project.pushToTargetBranch();
    await world.sync();
    expect(proposalOf(world, review).merge).toBe("unknown");
    world.project.setMergeable(review, true);
    await world.sync();
    expect(proposalOf(world, review).merge).toBe("mergeable");
  });

  it("costs an approved one its daily look, which finds a conflict that the cached list hides", async () => {
    const world = await setUp(adapter, {});
    const { sync, project, server } = world;
    const review = project.openReview();
    project.approve(review, { by: people.reviewer });
    await sync();
    project.pushToTargetBranch();
    await sync({ afterMs: DAY });
    expect(server.log.total).toBe(8);
    const body = [project.expectedRow("review", review.number)];
    server.inject({ match: /merge_requests\?.*opened/, body, times: Infinity });
    project.setMergeable(review, false);
    await sync({ afterMs: DAY });
    expect(proposalOf(world, review).merge).toBe("conflicts");
  });
});

it.each([
  ...["created", "waiting_for_resource", "preparing", "pending", "running", "scheduled"].map((status) => [
    status,
    ["pending"],
    "unfinished",
  ]),
  ["canceling", ["failed"], "unfinished"],
  ["canceled", ["failed"], undefined],
  ["skipped", [], undefined],
  ["manual", [], undefined],
])("a %s pipeline gives the checks %j and the watch %s", async (status, states, reason) => {
  const world = await setUp(adapter, {});
  const review = world.project.openReview();
  world.project.startChecks(review);
  world.project.setPipelineStatus(review, status);
  await world.sync();
  expect(proposalOf(world, review).checks.map(({ state }) => state)).toEqual(states);
  expect(world.meta(review).watch?.reason).toBe(reason);
});

it("notices when a fork's manual pipeline is let go on", async () => {
  const { sync, project, expectMirrored } = await setUp(adapter, {});
  const review = project.openReview({ fork: "public" });
  project.startChecks(review);
  project.setPipelineStatus(review, "manual");
  await sync();
  project.setPipelineStatus(review, "success");
  await sync({ afterMs: HOUR });
  expectMirrored();
});

it.each(["collapsed", "too_large", "unflagged"])("marks a %s diff as truncated", async (flag) => {
  const { sync, project, meta } = await setUp(adapter, {});
  const review = project.openReview();
  project.dropDiffText(review, flag);
  await sync();
  expect(meta(review).incomplete).toEqual({ "changes.json": "truncated" });
});

describe("failed-jobs.json", () => {
  async function withFailure(results, options) {
    const world = await setUp(adapter, {});
    const review = world.project.openReview(options);
    world.project.startChecks(review, Object.keys(results));
    world.project.finishChecks(review, results);
    const hasFile = () => existsSync(join(world.dir, review.dir, "failed-jobs.json"));
    return {
      ...world,
      review,
      hasFile,
      names: () => proposalOf(world, review).checks.map(({ name }) => name),
    };
  }

  it.each([undefined, "public"])(
    "names the jobs, and goes when a pipeline passes (fork: %s)",
    async (fork) => {
      const world = await withFailure({ build: "success", lint: "failure" }, { fork });
      const { sync, project, server, review, hasFile, names, expectMirrored } = world;
      await sync();
      expect([names(), server.log.matching(/jobs|bridges/).length]).toEqual([["lint"], 1]);
      project.startChecks(review);
      project.finishChecks(review, "success");
      await sync();
      expect([hasFile(), server.log.matching(/jobs|bridges/)]).toEqual([false, []]);
      expectMirrored();
    },
  );

  it("names the job that started a failed child pipeline", async () => {
    const { sync, names } = await withFailure({ build: "success", "trigger-docs": "failure" });
    await sync();
    expect(names()).toEqual(["trigger-docs"]);
  });

  it("is a gap while the jobs cannot be had, and the pipeline still counts as failed", async () => {
    const world = await withFailure({ lint: "failure" });
    const { sync, server, review, meta, names } = world;
    const fault = server.inject({ match: "/jobs", status: 500, times: Infinity });
    await sync();
    expect(meta(review).incomplete).toEqual({ "failed-jobs.json": "unavailable" });
    expect(proposalOf(world, review).checks).toMatchObject([{ state: "failed" }]);
    fault.remove();
    await sync();
    expect(names()).toEqual(["lint"]);
  });
});

it("keeps no earlier text for a system note, a vote or a resolved thread", async () => {
  const { sync, project, paths } = await setUp(adapter, {});
  const review = project.openReview();
  const comment = project.reviewComment(review, "A remark");
  project.approve(review, { by: people.reviewer });
  await sync();
  project.react(review);
  project.resolveThread(review, comment);
  project.push(review, { force: true });
  await sync();
  expect(paths().filter((path) => path.includes("earlier/"))).toEqual([]);
});
