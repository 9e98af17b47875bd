import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "@x/forge-suite";
import { DAY, HOUR, MINUTE } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { adapter } from "./adapter.js";

const anonymous = { token: undefined };
const paths = (server) => server.log.requests.map(({ path }) => path.replace("/repos/acme/widgets", ""));

describe("what a run costs", () => {
  it("spends one request on an issue, and none on a list that is known to be empty", async () => {
    const { sync, project, server } = await setUp(adapter, {});
    project.comment(project.openIssue(), "Hello");
    const pull = project.openReview();
    project.push(pull);
    await sync();
    expect(paths(server).sort()).toEqual(
      [
        ...["", "", "/issues", "/issues", "/pulls/comments", "/graphql"],
        ...["/labels", "/milestones", "/releases", "/issues/1/timeline", "/issues/2/timeline"],
        ...["", "/commits", "/files"].map((suffix) => `/pulls/2${suffix}`),
      ].sort(),
    );
  });

  it("spends two requests when idle, and one more on a changed issue", async () => {
    const { sync, project, server } = await setUp(adapter);
    await sync(anonymous);
    await sync(anonymous);
    expect(server.log.charged).toBe(2);
    project.comment(project.openItems("issue")[0], "New");
    await sync(anonymous);
    expect(server.log.charged).toBe(3);
    expect(
      server.log.requests.filter(({ headers }) => headers.authorization ?? headers["if-none-match"]),
    ).toEqual([]);
  });

  it("is charged nothing for repeated idle runs with a token", async () => {
    const { sync, project, server } = await setUp(adapter);
    await sync();
    project.comment(project.openItems()[0], "New");
    await sync();
    await sync();
    await sync({ afterMs: MINUTE });
    expect([server.log.total, server.log.charged]).toEqual([2, 0]);
    for (const afterMs of [HOUR, DAY]) {
      await sync({ afterMs });
      expect([paths(server).filter((path) => path !== "/graphql").length, server.log.charged]).toEqual([
        2, 0,
      ]);
    }
  });

  it("keeps commits and files while head and base stay put", async () => {
    const { sync, project, server, expectMirrored } = await setUp(adapter);
    await sync();
    const [pull] = project.openItems("review");
    project.comment(pull, "New");
    await sync();
    expect(server.log.matching(/\/(commits|files)\?/)).toEqual([]);
    project.moveBase(pull);
    project.comment(pull, "Rebased?");
    await sync();
    expect(server.log.matching(/\/(commits|files)\?/)).toHaveLength(2);
    expectMirrored();
  });

  it("polls failed checks ever less often, and not beyond a day", async () => {
    const { sync, project, server } = await setUp(adapter, {});
    const pull = project.openReview();
    project.startChecks(pull);
    project.finishChecks(pull, "failure");
    await sync();
    const polls = [];
    for (let run = 0; run < 60; run++) {
      await sync({ afterMs: 30 * MINUTE });
      polls.push(server.log.matching("check-runs").length);
    }
    const sum = (from, to) => polls.slice(from, to).reduce((a, b) => a + b);
    expect(sum(0, 6)).toBe(6);
    expect(sum(36, 46)).toBeOneOf([1, 2]);
    expect(sum(49, 60)).toBe(0);
  });

  it("rewrites nothing for the counters of an embedded repository", async () => {
    const { sync, project, snapshot } = await setUp(adapter);
    await sync();
    const before = snapshot();
    project.driftCounters();
    expect((await sync({ reconcile: true })).itemsChanged).toBe(0);
    expect(snapshot()).toEqual(before);
  });
});

describe("ETags", () => {
  it("make an unchanged issue free to reconcile", async () => {
    const { sync, server } = await setUp(adapter);
    await sync();
    await sync({ reconcile: "full" });
    expect(server.log.matching("timeline").map(({ status }) => status)).toEqual(Array(5).fill(304));
  });

  it("are not trusted for a file that was damaged or edited", async () => {
    const { sync, project, dir, expectMirrored } = await setUp(adapter);
    await sync();
    const [first, second] = project.openItems("issue");
    truncateSync(join(dir, first.dir, "events.json"), 1);
    writeFileSync(join(dir, second.dir, "events.json"), '[{"event": "edited by hand"}]');
    await sync({ reconcile: true });
    expectMirrored();
  });

  it("are not trusted for a full last page", async () => {
    const { sync, project, expectMirrored } = await setUp(adapter, {});
    const pull = project.openReview();
    for (let n = 0; n < 100; n++) project.comment(pull, `Comment ${n}`);
    await sync();
    project.comment(pull, "On the second page");
    await sync();
    expectMirrored();
  });

  it("can be damaged at no cost but requests", async () => {
    const { sync, project, dir, files, expectMirrored } = await setUp(adapter);
    await sync();
    for (const path of files().filter((name) => name.startsWith(".forge-sync/cache/"))) {
      writeFileSync(join(dir, path), path.includes("issues/") ? "{" : "[null]");
    }
    project.openItems().forEach((item) => project.comment(item, "New"));
    await sync();
    expectMirrored();
  });
});
