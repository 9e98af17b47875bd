import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ME, sampleMirror } from "./reading.js";

test("the flags of list and show reach their filters and formats", async () => {
  const { cli, json, dir, project, sync, server } = await sampleMirror();
  const ref = project.openReview({ title: "New", labels: ["wip", "new"], draft: true });
  project.openIssue({ title: "Other", labels: ["new"] });
  project.comment(ref, "Mine.", { by: ME });
  server.clock.advance(5000);
  project.comment(ref, `Theirs. ${"Long. ".repeat(500)}`);
  await sync();
  const titles = async (...flags) =>
    (await json(["list", dir, "-l", "new", ...flags])).map(({ title }) => title).join();
  const flags = [
    ["--no-label", "wip"],
    ["--draft"],
    ["--no-draft"],
    ["--sort", "comments"],
    ["--involves", "@me", "--me", ME],
  ];
  expect(await Promise.all(flags.map((each) => titles(...each)))).toEqual([
    "Other",
    "New",
    "Other",
    "New,Other",
    "New",
  ]);

  const { url } = await json(["show", dir, String(ref.number)]);
  const { stdout } = await cli([
    "show",
    dir,
    url,
    "--since",
    "mine",
    "--me",
    ME,
    "--format",
    "markdown",
    "--max-chars",
    "1500",
  ]);
  expect([stdout.length <= 1500, stdout.includes("> Theirs."), stdout.includes("Mine.")]).toEqual([
    true,
    true,
    false,
  ]);
  expect(await cli(["show", dir])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("number is missing"),
  });
});

test("forget erases earlier texts, and says whether the git history holds them", async () => {
  const { cli, json, dir, project, sync } = await sampleMirror();
  const published = project.openIssue({ body: "published secret" });
  await sync();
  expect((await cli(["publish", dir, "--allow-private"])).code).toBe(0);
  const fleeting = project.openIssue({ body: "fleeting secret" });
  await sync();
  for (const ref of [published, fleeting]) project.editBody(ref, "Nothing.");
  await sync();
  const numbers = [published, fleeting].map(({ number }) => String(number));
  expect((await cli(["show", dir, numbers[0], "--earlier"])).stdout).toContain("│ published secret");
  expect(await json(["search", "secret", dir, "--earlier"])).toHaveLength(2);
  const { code, stdout } = await cli(["forget", ...numbers, "--dir", dir]);
  expect([code, ...stdout.split("\n").slice(0, 2)]).toEqual([
    0,
    expect.stringMatching(/erased 1 earlier text.*history still holds 1/),
    expect.stringMatching(/erased 1 earlier text.*in no commit/),
  ]);
  expect(await json(["search", "secret", dir, "--earlier"])).toEqual([]);
});

test("even a command that fails deletes the caches of a removed mirror", async () => {
  const { cli, dir, home } = await sampleMirror();
  await cli(["search", "version", dir]);
  const caches = join(home, ".cache/forge-sync");
  mkdirSync(join(caches, "a".repeat(20)));
  writeFileSync(join(caches, "a".repeat(20), "catalog"), "text");
  expect(readdirSync(caches)).toHaveLength(2);
  rmSync(dir, { recursive: true });
  expect((await cli(["show", dir, "1"])).code).toBe(1);
  expect(readdirSync(caches)).toEqual([]);
});
