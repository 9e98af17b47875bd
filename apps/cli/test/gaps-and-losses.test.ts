import { readFileSync } from "node:fs";
import { join } from "node:path";
import { HOUR } from "@x/test-forge";
import { git } from "@x/test-kit";
import { expect, test } from "vitest";
import { setUp } from "./runner-setup.js";

test("a run that leaves only gaps exits 0, shows them in status, and is published", async () => {
  const { forge, project, dir, remote, github, cli } = await setUp();
  const issue = project.openIssue({ title: "Has a comment" });
  project.comment(issue, "It arrives by another route.");
  forge.inject({ match: /timeline/, status: 422, times: Infinity });
  expect(await cli(...github())).toMatchObject({ code: 0, stderr: expect.stringContaining("422") });
  expect((await cli("status", dir)).stdout).toMatch(/issues\/\d+\/events\.json.*422/);
  expect((await cli("publish", dir, "--remote", remote, "--allow-private")).code).toBe(0);
  expect(git(remote, "show", `main:issues/${issue.number}/comments.json`)).toContain("another route");
});

test("an item that a rollback lost is still searched, shown, published and exported", async () => {
  const { forge, project, root, dir, remote, github, cli } = await setUp();
  const rollBack = project.dump();
  forge.clock.advance(HOUR);
  const { number } = project.openIssue({ title: "Lost", body: "Only the mirror has this jackal." });
  const comment = project.comment({ kind: "issue", number });
  await cli(...github());
  await cli("publish", dir);
  rollBack();
  forge.clock.advance(HOUR);
  project.openIssue({ title: "Successor" });

  const { code, stderr } = await cli(...github());
  expect(stderr).toMatch(new RegExp(`rolled back.*issue ${number}\\..*--state lost`, "s"));
  expect(code).toBe(1);
  const json = async (...args) => JSON.parse((await cli(...args, "--json")).stdout);
  const [kept] = await json("search", "jackal", dir);
  expect(kept).toMatchObject({ title: "Lost", state: "lost" });
  expect(await json("list", dir, "--state", "lost")).toMatchObject([{ number: kept.number }]);
  const successor = await json("show", dir, String(number));
  expect(successor).toMatchObject({ title: "Successor", gaps: [expect.stringContaining(`#${kept.number}`)] });
  expect(await json("show", dir, `${successor.url}#issuecomment-${comment}`)).toMatchObject({
    title: "Lost",
    url: null,
  });
  expect((await json("brief", dir)).sources).toMatchObject([
    { state: "complete", unknown: [expect.stringContaining("rolled back")] },
  ]);

  expect((await cli("publish", dir, "--remote", remote, "--allow-private")).code).toBe(0);
  expect(git(remote, "show", `main:issues/${kept.number}/issue.json`)).toContain("jackal");
  await cli("export", dir, "--out", "notes", "--format", "markdown", "--allow-private");
  expect(readFileSync(join(root, `notes/acme-widgets/issues/${kept.number}.md`), "utf8")).toContain("jackal");
  expect((await cli(...github())).code).toBe(0);
});
