// The built command's everyday work. Each test goes on with the mirror that the one before it left.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { people } from "@x/test-forge";
import { beforeAll, expect, it } from "vitest";

const numbers = (items) => items.map(({ number }) => number);
const bodies = ({ conversation }) => conversation.map(({ body }) => body);
const git = (dir, ...args) => execFileSync("git", ["--git-dir", dir, ...args], { encoding: "utf8" });

export function mainJob(real) {
  let user, project, busy, closed, bare, merged, draft, reviewed;
  const show = ({ number }, ...flags) => user.json("show", user.dir, String(number), ...flags);

  async function sync(...flags) {
    const { code, stdout, stderr } = await user.sync(project.path, "--attachments", ...flags);
    expect(code, stderr).toBe(0);
    return stdout;
  }

  beforeAll(() => {
    ({ project, busy, closed, bare, merged, draft, reviewed } = real.sample);
    user = real.newUser();
  });

  it("is recognised by add, which names the scope that a token lacks", async () => {
    const token = await real.api.addToken(people.maintainer, ["read:repository"]);
    const url = real.api.url.replace("api/v1", `${project.path}/issues/1`);
    const { code, stderr } = await real.newUser({ token }).run("add", url, "--token-env", "TOKEN");
    expect([code, stderr]).toEqual([1, expect.stringContaining("lacks the scope read:issue")]);
  });

  it("is whole after the first sync, over plain HTTP and with the documented scopes", async () => {
    expect(real.api.url).toMatch(/^http:/);
    expect(await sync()).toContain("complete (open issues 2, open reviews 1");
    expect(await user.json("status", user.dir, "--deep")).toMatchObject({
      state: "complete",
      problems: [],
      gaps: [],
    });
    const items = await user.json("list", user.dir, "--state", "all");
    expect(Object.fromEntries(items.map(({ number, state }) => [number, state]))).toEqual({
      [busy.number]: "open",
      [closed.number]: "closed",
      [bare.number]: "open",
      [merged.number]: "merged",
      [draft.number]: "closed",
      [reviewed.number]: "open",
    });
  });

  it("shows an issue, with a conversation that takes several pages", async () => {
    const issue = await show(busy);
    expect(issue).toMatchObject({
      title: "The cache grows without bound",
      author: people.contributor,
      labels: ["bug"],
      assignees: [people.maintainer],
      milestone: "1.1",
      gaps: [],
    });
    expect(bodies(issue).flatMap((body) => /with the (\w+)/.exec(body)?.[1] ?? [])).toEqual([
      "aardvark",
      "bison",
      "dingo",
      "egret",
      "ferret",
    ]);
  });

  it("shows a pull request with its verdicts, thread, checks and diff", async () => {
    const pull = await show(reviewed, "--diff");
    expect(pull.review).toMatchObject({
      awaited: [people.maintainer],
      verdicts: [{ author: people.reviewer, verdict: "approved" }],
      head_branch: "bound",
    });
    expect(pull.review.checks.map(({ name, state }) => `${name} ${state}`).sort()).toEqual([
      "build passed",
      "lint failed",
      "test pending",
    ]);
    expect(pull.conversation.find(({ body }) => body === "Why this limit?").thread).toMatchObject({
      path: "cache.js",
      line: 1,
    });
    expect(pull.diff.map(({ path }) => path)).toEqual(["cache.js", "test.js"]);
    expect(pull.diff[0].patch).toContain("+limit(10);");
  });

  it("holds nothing of a pending review", () => {
    const bundle = join(user.dir, `pulls/${reviewed.number}`);
    const texts = readdirSync(bundle).map((file) => readFileSync(join(bundle, file), "utf8"));
    expect(texts.join()).not.toMatch(/A private draft|Not submitted yet/);
  });

  it("briefs the maintainer", async () => {
    const { sections, sources } = await user.json("brief", user.dir, "--me", people.maintainer);
    expect(sources).toMatchObject([{ state: "complete", open: 3, unknown: [] }]);
    expect(numbers(sections.your_turn)).toContain(reviewed.number);
    expect(numbers(sections.unanswered)).toContain(bare.number);
  });

  it("searches comments and code comments", async () => {
    expect(numbers(await user.json("search", "ferret", user.dir))).toEqual([busy.number]);
    expect(numbers(await user.json("search", '"this limit"', user.dir))).toEqual([reviewed.number]);
  });

  it("holds the files that are attached to a description and to a comment", () => {
    const saved = Object.values(JSON.parse(readFileSync(join(user.dir, "attachments/index.json"), "utf8")));
    expect(saved.map(({ file }) => readFileSync(join(user.dir, file), "utf8")).sort()).toEqual([
      "A heap profile.\n",
      "A trace.\n",
    ]);
  });

  it("changes in no way when nothing has happened, even in a weekly pass", async () => {
    const history = join(user.dir, ".forge-sync/history.git");
    await user.print("publish", user.dir);
    const before = git(history, "rev-parse", "HEAD").trim();
    await sync("--reconcile");
    await user.print("publish", user.dir);
    expect(git(history, "diff", before, "HEAD", "--", "issues", "pulls")).toBe("");
  });

  it("takes in changes with the next sync, and keeps the text that an edit replaced", async () => {
    const id = await project.comment(bare, "Have you tried a gecko?", { by: people.maintainer });
    await sync();
    await project.editComment(bare, id, "Have you tried a heron?");
    await project.close(busy);
    await project.finishChecks(reviewed, { test: "success" });
    const fresh = await project.openIssue({ title: "An ibis appears" });
    await sync();
    expect(numbers(await user.json("list", user.dir))).toEqual([fresh.number, reviewed.number, bare.number]);
    const edited = await show(bare, "--earlier");
    expect(bodies(edited)).toContain("Have you tried a heron?");
    expect(JSON.stringify(edited)).toContain("gecko");
    expect((await show(reviewed)).review.checks).toContainEqual(
      expect.objectContaining({ name: "test", state: "passed" }),
    );
  });

  it("finds a deleted comment on a closed item in the weekly pass", async () => {
    const [{ id }] = await project.call("GET", `/issues/${closed.number}/comments`);
    await project.deleteComment(closed, id);
    await sync("--reconcile");
    const issue = await show(closed);
    expect(bodies(issue)).not.toContain("It is in the manual now.");
    expect(issue.earlier_texts.deleted).toBe(1);
  });

  it("is published, but only with consent", async () => {
    const remote = join(user.home, "remote.git");
    git(remote, "init", "--quiet", "--bare");
    expect(await user.run("publish", user.dir, "--remote", remote)).toMatchObject({ code: 2 });
    await user.print("publish", user.dir, "--remote", remote, "--allow-private");
    expect(git(remote, "show", `main:issues/${bare.number}/comments.json`)).toContain("heron");
  });

  it("is exported as a site", async () => {
    const out = join(user.home, "site");
    await user.print("export", user.dir, "--out", out, "--allow-private");
    const page = readdirSync(out, { recursive: true }).find((path) =>
      path.endsWith(`issues/${busy.number}.html`),
    );
    expect(readFileSync(join(out, page), "utf8")).toContain("I saw it with the ferret.");
  });
}
