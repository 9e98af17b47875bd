import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { DAY, HOUR, seededRng, setUpGlab, writeRustMirror } from "../src/index.js";
import { setUp } from "./client.js";

async function start(provider, options) {
  const { forge, project } = await setUp(provider, options);
  const dir = join(forge.scratchDir, "mirror");
  const read = (path) => JSON.parse(readFileSync(join(dir, path), "utf8"));
  const expectEqualBundles = () => {
    expect(project.openItems()).not.toEqual([]);
    for (const { kind, number, dir: bundle } of project.openItems()) {
      for (const [name, json] of Object.entries(project.expectedBundle(kind, number))) {
        expect(read(`${bundle}/${name}`), `${bundle}/${name}`).toEqual(json);
      }
    }
  };
  return { forge, project, dir, read, expectEqualBundles, sync: (how) => writeRustMirror(project, dir, how) };
}

describe.each([
  ["github", { first: 3 + 3 * 4 + 7 * 2, idle: 2 }],
  ["gitlab", { first: 6 + 4 * 4 + 6 * 2, idle: 6 }],
])("the Rust tool's pattern on %s", (provider, requests) => {
  it("makes one request for each file, one at a time", async () => {
    const { forge, project, dir, read, sync, expectEqualBundles } = await start(provider);
    project.seed({ issues: 4, reviews: 2 });
    await sync();
    expect(forge.log).toMatchObject({ total: requests.first, peakConcurrency: 1 });
    expect(read("manifest.json")).toMatchObject({
      state: "complete",
      identity: project.identity,
      last_complete_at: "2026-05-04T10:00:00.000000001Z",
      counts: { open_issues: 4, open_reviews: 2 },
    });
    expectEqualBundles();
    expect(read("index.json").map(({ raw_paths }) => raw_paths)).toEqual(
      [...project.items("issue"), ...project.items("review")].map(({ kind, number, dir: bundle }) =>
        Object.keys(project.expectedBundle(kind, number)).map((name) => `${bundle}/${name}`),
      ),
    );
    const keys = Object.keys(read("open-issues.json")[0]);
    expect(keys).toEqual(keys.toSorted());
    expect([dir, join(dir, "index.json")].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    expect(existsSync(join(dir, project.items()[0].dir, "sync-meta.json"))).toBe(provider === "github");
    expect((await sync()).requests_completed).toBe(requests.idle);
  });

  it("leaves a closed row in the index", async () => {
    const { project, read, sync } = await start(provider);
    project.seed({ issues: 1 });
    await sync();
    project.close({ kind: "issue", number: 1 });
    await sync();
    expect([read("index.json"), read("open-issues.json")]).toMatchObject([[{ state: "closed" }], []]);
  });

  it("ends equal to the oracle after random changes and a reconciliation", async () => {
    const { forge, project, sync, expectEqualBundles } = await start(provider);
    project.seed({ issues: 3, reviews: 3, closed: 2 });
    await sync();
    const rng = seededRng(5);
    for (let step = 0; step < 100; step++) project.randomChange(rng);
    forge.clock.advance(7 * DAY);
    await sync();
    expectEqualBundles();
  });
});

it("stops with two anonymous requests left, and resumes an hour later", async () => {
  const { forge, project, sync, expectEqualBundles } = await start("github");
  project.seed({ issues: 25 });
  expect(await sync({ token: null })).toMatchObject({ state: "partial", rate_limit: { remaining: 2 } });
  forge.clock.advance(HOUR);
  expect(await sync({ token: null })).toMatchObject({ state: "complete", requests_completed: 3 + 6 * 3 });
  expectEqualBundles();
});

it("calls through glab, and marks a lost pipeline", async () => {
  const { forge, project, read, sync, expectEqualBundles } = await start("gitlab");
  project.seed({ reviews: 1 }).losePipeline({ kind: "review", number: 1 });
  const glab = setUpGlab(forge);
  await sync({ glab });
  expect(glab.calls()).toHaveLength(12);
  expect(read("merge-requests/1/pipeline.json").unavailable).toBe("not_found");
  expectEqualBundles();
});

it("leaves a failed manifest", async () => {
  const { project, read, sync } = await start("gitlab");
  project.revokeAccess();
  await expect(sync()).rejects.toThrow("HTTP 404");
  expect(read("manifest.json")).toMatchObject({ state: "failed", cursor: { next_safe: null } });
});
