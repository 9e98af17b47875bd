import { join } from "node:path";
import { expect, it } from "vitest";
import { allFiles } from "./leaks/exits.js";
import { plantedMirror } from "./leaks/planted-mirror.js";
import { RECIPES } from "./leaks/recipes.js";

it.each(["GitHub", "GitLab", "Forgejo"])(
  "forget erases a deleted item of %s from the mirror and all caches",
  async (name) => {
    const { project, root, dir, cli, sync, issue, picture } = await plantedMirror({
      ...RECIPES[name],
      inFiles: () => undefined,
    });
    const spam = project.openIssue({ title: "A jackal", body: "The jackal's first address." });
    project.comment(spam, `A jackal again.${picture(spam, "deleted", "jackal")}`);
    project.crossReference(issue, spam);
    project.addTodo?.(spam);
    await sync("--reconcile");
    project.editBody(spam, "The jackal's second address.");
    await sync();
    expect((await cli("search", "jackal", dir)).stdout).toContain("A jackal");
    await cli("brief", dir, "--me", project.forge.login, "--ack");
    await cli("publish", dir);
    await cli("export", dir, "--out", "site", "--everything");
    project.delete(spam);
    await sync("--reconcile");

    const { code, stdout } = await cli(
      "forget",
      `#${spam.number}`,
      `#${issue.number}`,
      "--dir",
      dir,
      "--json",
    );
    expect([code, ...JSON.parse(stdout)]).toMatchObject([
      0,
      { item_erased: true, erased: 4, in_history: 3 },
      { item_erased: false, erased: 1, in_history: 0 },
    ]);
    await cli("export", dir, "--out", "site", "--everything");
    expect(allFiles(root)).not.toMatch(/jackal/i);
    expect((await cli("status", dir, "--deep")).code).toBe(0);
    await sync("--reconcile");
    expect((await cli("publish", dir)).stdout).toContain("1 issue removed");
    expect(allFiles(join(dir, "issues"))).toContain("zqpublictitlezq");
  },
);
