import { existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "@x/test-kit";
import { describe, expect, it } from "vitest";
import { run } from "./cli.js";
import { setUp } from "./forges.js";

it.each(["github", "github-anonymous", "gitlab", "glab"])("mirrors through %s", async (way) => {
  const { sync, project, read } = await setUp(way, { issues: 1, reviews: 1 });
  const { code, stdout, stderr } = await sync();
  expect(code, stderr).toBe(0);
  expect(stdout).toContain(`${project.identity}: complete (open issues 1, open reviews 1`);
  expect(stderr + stdout).toMatch(/^.*\n$/);
  const [issue] = project.openItems("issue");
  expect(read(`${issue.dir}/issue.json`)).toEqual(
    project.expectedBundle("issue", issue.number)["issue.json"],
  );
  expect(read("manifest.json").authenticated).toBe(way !== "github-anonymous");
});

it("ignores tokens in the environment, and exits 3 when the quota is spent", async () => {
  const { sync, server, env, status } = await setUp(
    "github-anonymous",
    { issues: 20 },
    { quota: { anonymous: 12 } },
  );
  const { code, stdout } = await sync([], {
    env: { ...env, GITHUB_TOKEN: server.token, GH_TOKEN: server.token },
  });
  expect([code, (await status()).code]).toEqual([3, 3]);
  expect(stdout).toContain("Run again to go on with the details of 14 open items, or add --wait.");
  expect(server.log.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

it("takes the GitHub CLI's login for that host with --gh", async () => {
  const { sync, server, root, env } = await setUp("github-anonymous");
  const withGh = { env: { ...env, PATH: root } };
  expect(await sync(["--gh"], withGh)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("gh, is not on PATH"),
  });
  const script = `#!/bin/sh\n[ "$*" = "auth token --hostname ${server.host}" ] && echo "$TOKEN"\n`;
  writeFileSync(join(root, "gh"), script, { mode: 0o700 });
  expect((await sync(["--gh"], withGh)).code).toBe(0);
  expect(server.log.requests[0].headers.authorization).toBe(`Bearer ${server.token}`);
});

it("exits 1 naming the item that failed, with no control character from the forge", async () => {
  const { sync, server, project, status } = await setUp();
  const [issue] = project.openItems("issue");
  const body = '{"message": "\u001b]0;owned\u0007\u009b2J"}';
  server.inject({ match: `/issues/${issue.number}/`, status: 400, body, times: Infinity });
  const [failed, checked] = [await sync(), await status()];
  expect([failed.code, checked.code]).toEqual([1, 1]);
  for (const text of [failed.stderr, checked.stdout]) {
    expect(text).toContain(`Could not mirror ${issue.dir}`);
    expect(text).not.toMatch(/[^\P{Cc}\n]/u);
  }
});

it.each([
  ["000", 0o700],
  ["077", 0o770],
])("keeps to the root's modes under umask %s", async (umask, mode) => {
  const { sync, dir } = await setUp();
  const made = mode === 0o700 ? "" : `mkdir -m 770 '${dir}';`;
  expect((await sync([], { prefix: ["sh", "-c", `umask ${umask}; ${made} exec "$@"`, "sh"] })).code).toBe(0);
  const wrong = readdirSync(dir, { recursive: true }).filter((path) => {
    const stats = lstatSync(join(dir, path));
    return (stats.mode & 0o777) !== (stats.isDirectory() ? mode : mode & 0o660);
  });
  expect(wrong).toEqual([]);
});

it.runIf(existsSync("/usr/bin/script") && process.platform === "linux")(
  "shows a bar on a terminal",
  async () => {
    const { sync, server } = await setUp("github", { issues: 12 });
    server.latencyMs = 40;
    const { stdout } = await sync([], { prefix: ["sh", "-c", 'exec script -qec "$*" /dev/null', "sh"] });
    expect(stdout).toMatch(/update \[.{20}\] \d+\/12, about \S+ to go, \d+ requests left/);
  },
);

describe("bad usage exits 2 before any I/O", () => {
  const LOOPBACK = ["--api-url", "https://127.0.0.1:1"];

  it.each([
    [["github", "acme/widgets"], "missing required argument"],
    [["github", "acme/widgets", "DIR", "extra"], "too many arguments"],
    [["github", "widgets", "DIR"], "OWNER/REPOSITORY"],
    [["github", "https://github.com/acme/widgets/issues", "DIR"], "Run: forge-sync github acme/widgets DIR"],
    [["github", "acme/widgets", "mirror"], "Run: forge-sync github acme/widgets DIR"],
    [["github", "acme/widgets", "DIR", "--concurrency", "0"], "from 1 to 100"],
    [["github", "acme/widgets", "DIR", "--token-env", "UNSET"], "UNSET is not set"],
    [
      ["gitlab", "https://localhost/acme/widgets/-/issues", "DIR"],
      "Run: forge-sync gitlab localhost acme/widgets DIR",
    ],
    [["gitlab", "localhost", "widgets", "DIR"], "GROUP/PROJECT"],
  ])("%j", async (args, message) => {
    const cwd = scratch();
    const fill = (text) => text.replace(/\bDIR\b/, join(cwd, "mirror"));
    const { code, stderr } = await run([...args.map(fill), ...LOOPBACK], { cwd });
    expect([code, readdirSync(cwd)]).toEqual([2, []]);
    expect(stderr).toContain(fill(message));
  });

  it("gives the corrected command for a symbolic link, and for a 0755 directory", async () => {
    const root = scratch();
    mkdirSync(join(root, "my mirror"), { mode: 0o755 });
    symlinkSync("my mirror", join(root, "link"));
    const attempt = (name) => run(["github", "acme/widgets", join(root, name), ...LOOPBACK]);
    expect(await attempt("link")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`Run: forge-sync github acme/widgets '${root}/my mirror'`),
    });
    expect(await attempt("my mirror")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`Run: chmod 700 '${root}/my mirror'`),
    });
  });
});

it.each(["github", "gitlab"])(
  "%s takes a token from a command with quoted words, run by no shell",
  async (way) => {
    const { server, root, args, env } = await setUp(way, { issues: 1 });
    writeFileSync(join(root, "my token; $HOME"), `${server.token}\n`);
    const command = [...args.slice(0, -2), "--token-command", `cat "${root}/my token; $HOME"`];
    expect(await run(command, { env })).toMatchObject({ code: 0 });
    expect(server.log.requests[0].headers.authorization).toBe(`Bearer ${server.token}`);
    expect(await run([...command, "--token-env", "TOKEN"], { env })).toMatchObject({ code: 2 });
  },
);

it("saves attachments only with --attachments", async () => {
  const { sync, project, dir, read } = await setUp("gitlab", {});
  project.openIssue({ title: "Crash", body: `[log](${project.upload("crash.log", "Segfault")})` });
  await sync();
  expect(existsSync(join(dir, "attachments"))).toBe(false);
  await sync(["--attachments"]);
  expect(Object.values(read("attachments/index.json"))).toMatchObject([{ bytes: 8 }]);
});

it("fetches every open item with --full-reconcile, which --reconcile need not", async () => {
  const { sync, server } = await setUp("github", { issues: 14 });
  await sync();
  async function itemsFetched(flag) {
    server.log.clear();
    await sync([flag]);
    return server.log.matching("/timeline").length;
  }
  expect(await itemsFetched("--reconcile")).toBeLessThan(14);
  expect(await itemsFetched("--full-reconcile")).toBe(14);
});

it("prints a warning once", async () => {
  const { sync, server } = await setUp("gitlab", { issues: 1 });
  server.inject({ match: "/todos", status: 403, times: Infinity });
  const { code, stderr } = await sync();
  expect([code, stderr.match(/^forge-sync: .* is unavailable/gm)?.length]).toEqual([0, 1]);
});
