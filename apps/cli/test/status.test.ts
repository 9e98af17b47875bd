import { rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { scratch } from "@x/test-kit";
import { expect, it } from "vitest";
import { run } from "./cli.js";
import { setUp } from "./forges.js";

it("reports a complete mirror without the network", async () => {
  const { sync, status, server, read } = await setUp();
  await sync();
  server.log.clear();
  const { code, stdout } = await status();
  expect([code, server.log.total]).toEqual([0, 0]);
  expect(stdout).toContain(`Last complete: ${read("manifest.json").last_complete_at}`);
  expect(JSON.parse((await status("--json")).stdout)).toEqual({
    state: "complete",
    manifest: read("manifest.json"),
    details: { current: 4, stale: 0, missing: 0 },
    problems: [],
    gaps: [],
    publish: null,
    too_old: [],
    not_mirrored: [
      { option: "closed", what: "items closed before the first sync" },
      { option: "code", what: "the code and any wiki" },
    ],
  });
});

it("finds a missing file, and with --deep an unreadable one, and says how to repair each", async () => {
  const { sync, status, dir, project } = await setUp();
  await sync();
  const [issue] = project.openItems("issue");
  rmSync(join(dir, issue.dir, "events.json"));
  expect(await status()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`${issue.dir}/events.json: missing\nSync again`),
  });
  await sync();
  writeFileSync(join(dir, issue.dir, "events.json"), "[{");
  expect((await status()).code).toBe(0);
  expect(await status("--deep")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`${issue.dir}/events.json: unreadable\nSync with --reconcile`),
  });
  await sync(["--reconcile"]);
  expect((await status("--deep")).code).toBe(0);
});

it("lists every gap, and takes a relative path", async () => {
  const { sync, server, dir, project } = await setUp();
  server.inject({ match: "/files", status: 422, times: Infinity });
  expect((await sync()).code).toBe(0);
  const { code, stdout } = await run(["status", basename(dir)], { cwd: dirname(dir) });
  expect(code).toBe(0);
  const reviews = project.openItems("review");
  expect(stdout).toContain(`Gaps: ${reviews.length}\n`);
  for (const review of reviews) expect(stdout).toMatch(new RegExp(`${review.dir}/files.json.*: unavailable`));
});

it("needs no todos.json", async () => {
  const { sync, status, dir } = await setUp("gitlab");
  await sync();
  rmSync(join(dir, "todos.json"));
  expect((await status("--deep")).code).toBe(0);
});

it("says so when there is no mirror", async () => {
  expect(await run(["status", scratch()])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("There is no mirror in"),
  });
});
