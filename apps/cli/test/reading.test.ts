import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ME, sampleMirror } from "./reading.js";

const ESCAPE = "\u001b";
const commands = (dir) => [
  ["brief", dir, "--me", ME],
  ["list", dir],
  ["show", dir, "3"],
  ["search", "version", dir],
];
const hasScript = spawnSync("script", ["--version"], { encoding: "utf8" }).stdout?.includes("util-linux");

test("list, show and search print fields in a pipe, and JSON when asked", async () => {
  const { cli, json, dir } = await sampleMirror("gitlab");
  const { stdout } = await cli(["list", dir, "--kind", "mr", "--state", "merged"]);
  const [reference, ...fields] = stdout.trimEnd().split("\t");
  expect([reference, ...fields.slice(0, 2)]).toEqual([
    "!1",
    "merged",
    "Cache downloads between pipeline runs",
  ]);
  expect(await json(["show", dir, reference])).toMatchObject({
    kind: "merge-request",
    review: { verdicts: [{ author: ME, verdict: "approved" }] },
  });
  expect(await json(["list", dir, "-l", "bug", "-A", "sample-newcomer"])).toMatchObject([
    { kind: "issue", number: 4 },
  ]);
  expect(await json(["search", '"with version"', dir])).toMatchObject([
    {
      source: "localhost/acme/widgets",
      state: "closed",
      snippet: "It began with version 2.3.",
      highlights: [[9, 21]],
    },
  ]);
  expect(await json(["search", "absent", dir])).toEqual([]);
});

test("every command reads a read-only mirror, and keeps its cache where XDG says", async () => {
  const { cli, dir, root, home } = await sampleMirror();
  const listing = () => readdirSync(dir, { recursive: true });
  const before = listing();
  execFileSync("chmod", ["-R", "a-w", dir]);
  const env = { XDG_CACHE_HOME: join(root, "cache") };
  const results = await Promise.all(commands(dir).map((args) => cli(args, { env })));
  execFileSync("chmod", ["-R", "u+w", dir]);
  expect(results).toMatchObject(
    Array(4).fill({ code: 0, stderr: "", stdout: expect.stringContaining("acme/widgets") }),
  );
  expect(listing()).toEqual(before);
  expect([readdirSync(join(root, "cache/forge-sync")).length, existsSync(home)]).toEqual([1, false]);
});

test("every command works while a sync holds the mirror, and says that it is partial", async () => {
  const { cli, dir, server, project, sample, sync } = await sampleMirror();
  project.comment(sample.stale);
  let results;
  server.beforeRequest = async (request) => {
    if (request.path.endsWith("/1/timeline"))
      results ??= await Promise.all(commands(dir).map((args) => cli(args)));
  };
  await sync();
  expect(results).toMatchObject([
    { code: 0, stdout: expect.stringMatching(/^acme\/widgets: partial.*latest activity of 1 item unknown/) },
    { code: 0, stderr: expect.stringContaining("partial") },
    { code: 0, stdout: expect.stringContaining("Is the order deliberate?") },
    { code: 0, stderr: expect.stringContaining("partial") },
  ]);
});

test("a closed pipe is no error", async () => {
  const { begin, dir } = await sampleMirror();
  for (const args of commands(dir)) {
    const { child, done } = begin(args);
    child.stdout.destroy();
    expect(await done).toMatchObject({ code: 0, stderr: "" });
  }
});

test("JSON keeps a stranger's escapes as data", async () => {
  const { cli, dir, project, sample, sync } = await sampleMirror();
  const title = `version ${ESCAPE}[2J\u009b31m\u202e`;
  project.retitle(sample.mention, title);
  await sync();
  for (const args of commands(dir)) {
    const { stdout } = await cli([...args, "--json"]);
    expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    expect(JSON.stringify(JSON.parse(stdout))).toContain(JSON.stringify(title));
  }
});

test("a cold cache shows progress on stderr, and searches that start together agree", async () => {
  const { cli, dir } = await sampleMirror("github", { issues: 200 });
  const search = () => cli(["search", "cache", dir, "--limit", "3"]);
  const results = await Promise.all([search(), search(), search()]);
  expect(results.map(({ stderr }) => stderr).join()).toContain("indexing acme/widgets: 209 of 209 items");
  expect(results[0].stdout.split("\n")).toHaveLength(4);
  for (const result of results) expect(result).toMatchObject({ code: 0, stdout: results[0].stdout });
});

test.runIf(hasScript)("a terminal gets colour, a table and one screen; NO_COLOR is honoured", async () => {
  const { cli, dir } = await sampleMirror();
  const prefix = ["sh", "-c", 'exec script -qec "stty cols 60 rows 24; $*" /dev/null', "sh"];
  for (const args of commands(dir)) {
    const [piped, colored, plain] = await Promise.all([
      cli(args),
      cli(args, { prefix, env: { TERM: "xterm" } }),
      cli(args, { prefix, env: { TERM: "xterm", NO_COLOR: "1" } }),
    ]);
    expect([piped, colored, plain].map(({ stdout }) => stdout.includes(ESCAPE))).toEqual([
      false,
      true,
      false,
    ]);
    const lines = plain.stdout.split("\r\n");
    const breakable = lines.filter((line) => !/^ *https:\S+$/.test(line));
    expect(Math.max(...breakable.map(({ length }) => length))).toBeLessThanOrEqual(60);
    if (args[0] === "brief") expect(lines.length).toBeLessThanOrEqual(24);
    if (args[0] === "list") expect(lines[0]).toMatch(/^ID +TITLE +STATE/);
  }
});
