import { setUp } from "@x/forge-suite";
import { DAY, HOUR, people } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { adapter, expectExtras, listener } from "./adapter.js";

const anonymous = { token: undefined };
const LOGINS = [
  ["a token", {}, {}],
  ["a token and no GraphQL", {}, { graphql: false }],
  ["no token", anonymous, {}],
];

function openChecked(project, result = "success") {
  const pull = project.openReview();
  project.startChecks(pull);
  if (result) project.finishChecks(pull, result);
  return pull;
}

describe("checks", () => {
  it.each([
    ["checks", "check-runs.json", "Checks"],
    ["statuses", "statuses.json", "Commit statuses"],
  ])("name the permission for %s, and are polled again once it is granted", async (denied, file, name) => {
    const world = await setUp(adapter, {});
    const { sync, project, server, status, meta, expectMirrored } = world;
    const pulls = [openChecked(project, null), openChecked(project, null)];
    pulls.forEach((pull) => project.setStatus(pull, "ci", "pending"));
    project.resolveThread(pulls[0], project.reviewComment(pulls[0]));
    server.denied.add(denied);
    const heard = listener();
    expect((await sync(heard)).state).toBe("complete");
    await sync(heard);
    const reason = `The token lacks the permission "${name}: read".`;
    expect(heard.warnings).toEqual([`${file} is unavailable. ${reason}`]);
    expect(status().gaps).toEqual(
      pulls.map(({ dir }) => ({ path: `${dir}/${file}`, gap: "unavailable", reason })),
    );
    expect(world.read(`${pulls[0].dir}/threads.json`)).toMatchObject([{ isResolved: true }]);

    server.denied.clear();
    await sync();
    expect([status().gaps, meta(pulls[1]).watch.reason]).toEqual([[], "unfinished"]);
    project.finishChecks(pulls[1], "success");
    project.setStatus(pulls[1], "ci", "success");
    await sync();
    expectMirrored();
    expectExtras(world, pulls[1]);
  });

  it.each(LOGINS)(
    "are kept when GitHub expires them, but not for a new head, with %s",
    async (_name, login, options) => {
      const { sync, project, read } = await setUp(adapter, {}, options);
      const pull = openChecked(project);
      project.setStatus(pull, "ci", "success");
      const byStatusAlone = project.openReview();
      project.setStatus(byStatusAlone, "ci", "success");
      await sync(login);
      await sync({ ...login, reconcile: "full" });
      const stored = () => ["check-runs", "statuses"].map((file) => read(`${pull.dir}/${file}.json`).length);
      expect(stored()).toEqual([1, 1]);
      project.expireChecks(pull);
      project.comment(pull);
      await sync(login);
      expect(stored()).toEqual([1, 1]);
      project.push(pull);
      await sync(login);
      expect(stored()).toEqual([0, 0]);
    },
  );

  it("are polled no more once a later run has replaced a failure", async () => {
    const { sync, project, meta } = await setUp(adapter, {});
    const pull = openChecked(project, "failure");
    await sync();
    expect(meta(pull).watch.reason).toBe("failed");
    project.startChecks(pull);
    project.finishChecks(pull, "success");
    await sync();
    expect(meta(pull).watch).toBeUndefined();
  });
});

describe("statuses", () => {
  it("are asked for without a token only where there are no check runs, or the repository uses them", async () => {
    const world = await setUp(adapter, {});
    const { sync, project, server } = world;
    const checked = openChecked(project);
    await sync(anonymous);
    expect(server.log.matching(/\/status\?/)).toEqual([]);
    const unchecked = project.openReview();
    project.setStatus(unchecked, "ci", "failure");
    await sync(anonymous);
    project.setStatus(checked, "ci", "failure");
    project.comment(checked);
    await sync(anonymous);
    for (const { dir } of [checked, unchecked])
      expect(world.read(`${dir}/statuses.json`)).toMatchObject([{ context: "ci", state: "failure" }]);
  });

  it("are asked for with a token only where some exist, and followed to their end", async () => {
    const world = await setUp(adapter, {});
    const { sync, project, server } = world;
    const [pull, other] = [openChecked(project), openChecked(project)];
    project.setStatus(pull, "ci", "pending");
    await sync();
    expect(server.log.matching(/\/status\?/)).toHaveLength(1);
    project.setStatus(pull, "ci", "success");
    await sync();
    [pull, other].forEach((each) => expectExtras(world, each));
    world.expectMirrored();
  });
});

describe("an approved pull request", () => {
  const mergeable = ({ read }, { dir }) => read(`${dir}/pull.json`).mergeable;

  it.each(LOGINS)(
    "is asked for twice if GitHub had forgotten its mergeability, with %s",
    async (_name, login, options) => {
      const world = await setUp(adapter, {}, options);
      const { sync, project, server } = world;
      const pulls = [openChecked(project), openChecked(project)];
      project.approve(pulls[0]);
      project.comment(pulls[1], "LGTM", { by: people.reviewer });
      pulls.forEach((pull) => project.forgetMergeability(pull));
      await sync({ ...login, afterMs: 60 * DAY });
      expect(pulls.map((pull) => mergeable(world, pull))).toEqual([true, true]);
      await sync(login);
      expect(server.log.total).toBe(2);
    },
  );

  it("is asked for in the next run too, however old, and then only daily", async () => {
    const world = await setUp(adapter, {});
    const { sync, project, server } = world;
    const [slow, never] = [openChecked(project), openChecked(project)];
    for (const pull of [slow, never]) {
      project.approve(pull);
      project.setMergeable(pull, null);
    }
    await sync({ ...anonymous, afterMs: 60 * DAY });
    project.setMergeable(slow, true);
    await sync(anonymous);
    expect(mergeable(world, slow)).toBe(true);
    await sync(anonymous);
    expect([server.log.total, world.meta(never).watch.reason]).toEqual([2, "approved"]);
  });

  it.each(LOGINS)("shows a conflict from its base within a day, with %s", async (_name, login, options) => {
    const world = await setUp(adapter, {}, options);
    const { sync, project } = world;
    const pull = openChecked(project);
    project.approve(pull);
    await sync(login);
    await sync({ ...login, afterMs: HOUR });
    project.setMergeable(pull, false);
    project.forgetMergeability(pull);
    await sync({ ...login, afterMs: DAY });
    expect(mergeable(world, pull)).toBe(false);
  });

  it.each(LOGINS)("shows a late check that failed within a day, with %s", async (_name, login, options) => {
    const { sync, project, expectMirrored } = await setUp(adapter, {}, options);
    const pull = openChecked(project);
    project.approve(pull);
    await sync(login);
    project.startChecks(pull, ["late"]);
    project.finishChecks(pull, "failure");
    await sync({ ...login, afterMs: DAY });
    expectMirrored();
  });
});
