import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOUR } from "@x/test-forge";
import { git, historyOf } from "@x/test-kit";
import { expect, it, vi } from "vitest";
import { run, start } from "./cli.js";
import { setUp } from "./forges.js";
import { allFiles, wholeHistory } from "./leaks/exits.js";

/** A project with something of every kind, and a review that has changed since I approved it. */
async function wholeProject(way = "github") {
  const world = await setUp(way, { issues: 1, closed: 0 });
  const { server, project, root, dir } = world;
  const { code } = project;
  const main = code.add("main", { ".gitattributes": "*.bin filter=lfs\n", "only-in-code.txt": "aardvark\n" });
  project.wiki.add("main", { "Home.md": "badger\n" });
  project.addReleaseFile(project.addRelease("v1"), "widgets.tar", "cheetah");
  const first = code.commit(main, { "cache.js": "limit(10);\n", "same.js": "same();\n" });
  const pull = project.openReviewOf(first);
  project.approve(pull, { by: server.login });
  server.clock.advance(HOUR);
  project.pushCommit(pull, code.commit(first, { "cache.js": "limit(20);\n" }));
  server.clock.advance(HOUR);
  const options = { env: { HOME: join(root, "home") } };
  const reference = `${way.startsWith("github") ? "" : "!"}${pull.number}`;
  return {
    ...world,
    first,
    pull,
    options,
    diff: (...more) => run(["diff", dir, reference, "--me", server.login, ...more], options),
  };
}

it.each(["github", "gitlab", "glab"])(
  "%s says what a mirror leaves out, until --everything adds it",
  async (way) => {
    const { sync, status, diff, dir } = await wholeProject(way);
    await sync();
    expect((await status()).stdout).toMatch(
      /^Not mirrored: .*1 release file \(--release-files\), the code and any wiki \(--code\)\. --everything adds them all\.$/m,
    );
    expect(await diff("--since", "mine")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--code"),
    });
    expect(await sync(["--everything"])).toMatchObject({ code: 0 });
    expect(await status("--deep")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Not mirrored: LFS files \(--lfs\)\.$/m),
    });
    expect(readdirSync(dir)).toEqual(
      expect.arrayContaining(["about.json", "code.git", "release-files", "wiki.git"]),
    );
    const { stdout } = await diff("--since", "mine");
    expect(stdout).toContain("--- a/cache.js\n+++ b/cache.js\n@@ -1 +1 @@\n-limit(10);\n+limit(20);\n");
    expect([stdout.includes("same.js"), (await diff()).stdout.includes("+same();")]).toEqual([false, true]);
  },
);

it("gives git the token in no argument", async () => {
  const { server, sync, root, env } = await wholeProject();
  const [bin, log] = [join(root, "bin"), join(root, "arguments")];
  mkdirSync(bin);
  writeFileSync(
    join(bin, "git"),
    `#!/bin/sh\necho "$@" >> ${log}\nPATH="${process.env.PATH}" exec git "$@"\n`,
    { mode: 0o755 },
  );
  await sync(["--code"], { env: { ...env, PATH: `${bin}:${process.env.PATH}` } });
  const sent = server.log.matching(".git/")[0].headers.authorization.split(" ")[1];
  expect(readFileSync(log, "utf8")).toContain("clone");
  expect(readFileSync(log, "utf8")).not.toMatch(new RegExp(`${server.token}|${sent.slice(0, 40)}`));
});

it("neither publishes nor exports the code, the wiki or the files of releases", async () => {
  const { sync, root, dir, options } = await wholeProject();
  await sync(["--everything"]);
  expect(await run(["publish", dir, "--everything"], options)).toMatchObject({ code: 0 });
  expect(await run(["export", dir, "--out", join(root, "site"), "--everything"], options)).toMatchObject({
    code: 0,
  });
  expect(wholeHistory(historyOf(dir)) + allFiles(join(root, "site"))).not.toMatch(
    /aardvark|badger|cheetah|code\.git/,
  );
  expect(git(historyOf(dir), "show", "HEAD:about.json")).toContain("A sample project");
});

it("finds a damaged repository with status --deep, and repairs it with --reconcile", async () => {
  const { sync, status, dir } = await wholeProject();
  await sync(["--code"]);
  const packs = join(dir, "code.git/objects/pack");
  const pack = join(
    packs,
    readdirSync(packs).find((name) => name.endsWith(".pack")),
  );
  chmodSync(pack, 0o600);
  writeFileSync(pack, readFileSync(pack).fill(0, 20, 60));
  expect(await status("--deep")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("code.git: unreadable"),
  });
  expect([(await sync(["--code", "--reconcile"])).code, (await status("--deep")).code]).toEqual([0, 0]);
});

it("opens the reader's Files changed on what is new since my review, and offers the rest", async () => {
  const { server, sync, dir, first, pull, options } = await wholeProject();
  await sync(["--code"]);
  const { output } = start(["serve", dir, "--port", "0", "--me", server.login], options);
  const [home] = await vi.waitUntil(() => /http:\/\/127\S+/.exec(output.stdout + output.stderr), 20_000);
  const page = async (url) => (await fetch(new URL(url, home))).text();
  const [, item] = new RegExp(`href="([^"#]*/pulls/${pull.number})["#]`).exec(await page(home));
  const [opened, whole, sinceFirst, wrong] = await Promise.all(
    ["", "?since=all", `?since=${first}`, "?since=<b>"].map((query) => page(`${item}-files${query}`)),
  );
  expect(opened).toContain(`?since=${first}`);
  expect(
    [opened, whole, sinceFirst, wrong].map((html) => [
      html.includes("Changes since"),
      html.replace(/<[^>]*>/g, "").includes("same();"),
    ]),
  ).toEqual([
    [true, false],
    [false, true],
    [true, false],
    [false, true],
  ]);
  expect(wrong).toContain("&lt;b&gt;&quot; is neither");
});

it("answers an assistant's diff with since", async () => {
  const { server, sync, dir, pull, options } = await wholeProject();
  await sync(["--code"]);
  const hello = {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  const call = { name: "diff", arguments: { item: pull.number, since: "mine", path: "cache.js" } };
  const { child, done } = start(["mcp", dir, "--me", server.login], options);
  const requests = [
    { method: "initialize", params: hello },
    { method: "tools/call", params: call },
  ];
  child.stdin.end(
    requests.map((request, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`).join(""),
  );
  expect((await done).stdout).toMatch(/Changes since your review.*-limit\(10\);\\n> \+limit\(20\);/);
});
