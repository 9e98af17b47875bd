// Runs the real CLI against a GitHub and a GitLab on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { shellWord } from "@x/format";
import {
  addSampleContent,
  ForgeClock,
  HOUR,
  MINUTE,
  people,
  setUpGlab,
  startGitHub,
  startGitLab,
  type ItemRef,
} from "@x/test-forge";

const BIN = fileURLToPath(new URL("../../../apps/cli/bin/forge-sync.js", import.meta.url));
const root = realpathSync(mkdtempSync(join(tmpdir(), "forge-sync-demo-")));
const [widgetsDir, toolsDir, remote] = [
  join(root, "widgets"),
  join(root, "tools"),
  join(root, "history.git"),
];

// The first sync happens an hour ago, by the forges' time.
const clock = new ForgeClock();
clock.advance(-HOUR);
const [github, gitlab] = await Promise.all([startGitHub({ clock }), startGitLab({ clock })]);
const [widgets, tools] = [github.addProject("acme/widgets"), gitlab.addProject("acme/tools")];
const [onGitHub, onGitLab] = [addSampleContent(widgets), addSampleContent(tools)];

const env = {
  ...process.env,
  ...setUpGlab(gitlab).env,
  NODE_EXTRA_CA_CERTS: github.caFile,
  DEMO_TOKEN: github.token,
  no_proxy: "*",
  XDG_CACHE_HOME: join(root, "cache"),
  XDG_CONFIG_HOME: join(root, "config"),
  XDG_STATE_HOME: join(root, "state"),
};

async function show(program: "forge-sync" | "git", ...args: string[]): Promise<void> {
  console.log(`\n$ ${[program, ...args].join(" ")}`);
  const [command, ...first] = program === "git" ? ["git", "--no-pager"] : [process.execPath, BIN];
  const [code] = (await once(spawn(command, [...first, ...args], { env, stdio: "inherit" }), "close")) as [
    number | null,
  ];
  if (code !== 0) throw new Error(`${program} exited with ${String(code)}.`);
}

/** Gives a pull request what the reader is best at: a task list, code and a thread. */
function discuss(review: ItemRef): void {
  const plan = `The last part of the plan for 2.5. It builds on #${onGitHub.ready.number}.`;
  const tasks = "- [x] Arrow keys move by day and by week\n- [ ] <kbd>Home</kbd> and <kbd>End</kbd>";
  widgets.editBody(review, `${plan}\n\n${tasks}`);
  widgets.startChecks(review, ["build", "test"]);
  widgets.finishChecks(review);
  clock.advance(MINUTE);
  const remark = widgets.reviewComment(review, "What happens on the last day of a month?");
  clock.advance(MINUTE);
  const answer =
    "It moves on to the next:\n\n```js\nif (day > daysIn(month)) return { month: month + 1, day: 1 };\n```";
  widgets.reviewComment(review, answer, { by: people.contributor, replyTo: remark });
}

async function syncAndPublish(): Promise<void> {
  await show(
    "forge-sync",
    "github",
    widgets.path,
    widgetsDir,
    "--api-url",
    github.apiUrl,
    "--token-env",
    "DEMO_TOKEN",
  );
  await show("forge-sync", "gitlab", gitlab.hostname, tools.path, toolsDir);
  await show("forge-sync", "publish", widgetsDir, "--remote", remote, "--allow-private");
}

try {
  console.log("# Mirror a GitHub repository and a GitLab project, and publish one to a git remote.");
  await show("git", "init", "--quiet", "--bare", "--initial-branch=main", remote);
  await syncAndPublish();

  console.log("\n# An hour passes. People comment, push and merge, and the next sync fetches only that.");
  clock.advance(HOUR / 2);
  widgets.comment(onGitHub.unanswered, "It also happens in Firefox.", { by: people.newcomer });
  widgets.push(onGitHub.reviewOwed);
  discuss(onGitHub.reviewOwed);
  tools.merge(onGitLab.ready, { by: people.reviewer });
  clock.advance(HOUR / 2 - 2 * MINUTE);
  await syncAndPublish();
  await show("git", "-C", remote, "log", "--oneline");

  console.log(`\n# The rest needs no network. The mirrors stay in ${root}.`);
  await show("forge-sync", "brief", widgetsDir, toolsDir, "--me", github.login, "--all");

  const serve = ["node", BIN, "serve", widgetsDir, toolsDir, "--me", github.login, "--open"];
  console.log(`\n# To read them in your browser, run:\n${serve.map(shellWord).join(" ")}`);
} finally {
  await Promise.all([github.close(), gitlab.close()]);
}
