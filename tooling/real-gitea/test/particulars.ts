// What `show` makes of due dates, pins, locks, dependencies, tracked time, forks, and dismissed or drafted reviews.
import { setTimeout as sleep } from "node:timers/promises";
import { people } from "@x/test-forge";
import { beforeAll, expect, it } from "vitest";
import { addProject } from "../src/index.js";

const { maintainer, contributor, reviewer } = people;

export function particulars(real) {
  let user, project, issue, other, pull;
  const show = ({ number }) => user.print("show", user.dir, String(number));

  beforeAll(async () => {
    user = real.newUser();
    project = await addProject(real.api, "other/particulars");
    await project.pushBranches([
      { name: "main", author: maintainer, commits: [{ "README.md": "Widgets\n" }] },
      { name: "bound", author: contributor, commits: [{ "cache.js": "start();\nlimit(10);\nstop();\n" }] },
    ]);
    [issue, other] = [await project.openIssue({ title: "A" }), await project.openIssue({ title: "B" })];
    const change = (method, tail, content) =>
      project.call(method, `/issues/${issue.number}/${tail}`, content);
    await change("POST", "deadline", { due_date: "2031-05-06T12:00:00Z" });
    await change("POST", "deadline", { due_date: "2031-06-07T12:00:00Z" });
    await change("POST", "pin");
    await change("POST", "times", { time: 5400 });
    await change("POST", "dependencies", { owner: "other", repo: "particulars", index: other.number });
    await change("PUT", "lock", { lock_reason: "Too heated" });

    await project.call("POST", "/forks", {}, contributor);
    pull = await project.openReview({ title: "Bound the cache", head: `${contributor}:bound` });
    await project.reviewComment(pull, "```suggestion\nlimit(20);\n```", { path: "cache.js", line: 2 });
    const approval = await project.review(pull, "approved", { body: "Good." });
    await project.call("POST", `/pulls/${pull.number}/reviews/${approval}/dismissals`, {
      message: "Too soon.",
    });
    const { code, stderr } = await user.sync(project.path);
    expect(code, stderr).toBe(0);
  });

  it("tells of an issue's particulars, and of the events that set them", async () => {
    const text = await show(issue);
    for (const words of [
      "Due: 2031-06-07",
      "set the due date to 2031-05-06",
      "set the due date to 2031-06-07",
      "Pinned: yes",
      "Time spent: 1h 30m",
      "added time spent: 1 hour 30 minutes",
      `Depends on or blocks: #${other.number}`,
      "Locked: only members can comment (too heated)",
    ])
      expect(text).toContain(words);
  });

  it("tells of a fork, a dismissed approval and the lines of a suggestion", async () => {
    const text = await show(pull);
    expect(text).toContain(`Branch: ${contributor}:bound into main`);
    expect(text).toContain(`${reviewer} approved (no longer counts)`);
    expect(text).toContain(`dismissed the approval of ${reviewer}: Too soon.`);
    expect(text).toMatch(/Suggested change to line 2:\s+┆ -limit\(10\);\s+┆ \+limit\(20\);/);
  });

  it("counts a drafted comment as new once it is sent, though later words were read before", async () => {
    // Gitea dates comments to the second.
    const nextSecond = () => sleep(1000);
    await project.startReview(pull, 1, { by: reviewer, body: "Begun." });
    await nextSecond();
    await project.comment(pull, "I am still reading.", { by: reviewer });
    await user.sync(project.path);
    expect(await user.print("show", user.dir, String(pull.number), "--ack")).toContain("still reading");
    await nextSecond();
    await project.review(pull, "commented", { by: reviewer, body: "Done now." });
    await user.sync(project.path);
    const { conversation } = await user.json("show", user.dir, String(pull.number), "--new");
    expect(conversation.map(({ body }) => body).sort()).toEqual(["Done now.", "Not submitted yet"]);
  });
}
