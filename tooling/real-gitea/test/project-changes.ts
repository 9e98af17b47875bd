// What happens to a repository as a whole. Each test has repositories of its own, without code, which are quick to make.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { people } from "@x/test-forge";
import { expect, it } from "vitest";
import { addProject } from "../src/index.js";

export function projectChanges(real) {
  async function addWithIssue(path, options) {
    const project = await addProject(real.api, path, options);
    return { project, issue: await project.openIssue({ title: `About ${path}` }) };
  }

  it.each([
    ["public", "Shown"],
    ["private", "Hidden"],
  ])("a wildcard of a %s owner finds its private repositories too", async (visibility, owner) => {
    await real.api.call("POST", "orgs", { username: owner, visibility }, { as: people.maintainer });
    const { project, issue } = await addWithIssue(`${owner}/secret`, { private: true });
    await project.attach(issue, "note.txt", "A secret.\n");
    await addProject(real.api, `${owner}/plain`);
    const user = real.newUser();
    const { code, stdout } = await user.syncWildcard(owner.toLowerCase(), "attachments = true");
    expect(stdout.match(/^\S+\/\S+ +\w+/gm).map((line) => line.split(/ +/))).toEqual([
      [`${owner}/secret`, "complete"],
      [`${owner}/plain`, "complete"],
    ]);
    expect(code).toBe(0);
    const index = readFileSync(join(user.home, owner.toLowerCase(), "secret/attachments/index.json"), "utf8");
    expect(Object.values(JSON.parse(index))).toMatchObject([{ bytes: "A secret.\n".length }]);
  });

  it("a wildcard names a transferred and a deleted repository in every run, until they are excluded", async () => {
    await real.api.call("POST", "orgs", { username: "team" }, { as: people.maintainer });
    const [moved, deleted] = [
      await addProject(real.api, "team/moved"),
      await addProject(real.api, "team/deleted"),
    ];
    await addProject(real.api, "team/kept");
    const user = real.newUser();
    expect(await user.syncWildcard("team")).toMatchObject({ code: 0 });
    await moved.rename("other/moved");
    await deleted.remove();
    const named = async (...lines) => {
      const { code, stderr } = await user.syncWildcard("team", ...lines);
      return [code, ...(stderr.match(/team\/\w+(?=: It is no longer among)/g) ?? []).sort()];
    };
    expect(await named()).toEqual([1, "team/deleted", "team/moved"]);
    expect(await named('exclude = "moved"')).toEqual([1, "team/deleted"]);
    expect(await named('exclude = ["moved", "deleted"]')).toEqual([0]);
    const { sources } = await user.json("brief", "--config", join(user.home, "config.toml"));
    expect(sources.filter(({ state }) => state === "complete").map(({ source }) => source)).toEqual([
      "127.0.0.1/team/kept",
    ]);
  });

  it.each([
    ["issues that are turned off", "silent", (project) => project.disable("issues")],
    ["issues that an outside tracker replaces", "outside", (project) => project.useExternalTracker()],
  ])("%s stay open, with a note", async (_name, name, change) => {
    const { project, issue } = await addWithIssue(`other/${name}`);
    const user = real.newUser();
    await user.sync(project.path);
    await change(project);
    expect(await user.sync(project.path, "--reconcile")).toMatchObject({ code: 0 });
    expect(await user.json("list", user.dir)).toMatchObject([{ number: issue.number, state: "open" }]);
    expect(await user.print("brief", user.dir, "--format", "markdown")).toContain("issues are not synced");
  });

  it("a deleted open issue is marked gone by the next sync, and a closed one by the weekly pass", async () => {
    const { project } = await addWithIssue("other/pruned");
    const [open, closed] = [
      await project.openIssue({ title: "Open" }),
      await project.openIssue({ title: "Closed" }),
    ];
    await project.close(closed);
    const user = real.newUser();
    await user.sync(project.path);
    for (const issue of [open, closed]) await project.delete(issue);
    expect(await user.sync(project.path)).toMatchObject({ code: 0 });
    expect(user.goneReason(`issues/${open.number}`)).toBe("deleted");
    expect(await user.sync(project.path, "--reconcile")).toMatchObject({ code: 0 });
    expect(user.goneReason(`issues/${closed.number}`)).toBe("deleted");
  });

  it("the name of a deleted account is kept", async () => {
    const by = "sample-leaver";
    await real.api.addUser(by);
    const project = await addProject(real.api, "other/haunted");
    await project.comment(await project.openIssue({ title: "Goodbye", by }), "And thanks.", { by });
    const user = real.newUser();
    await user.sync(project.path);
    await real.api.call("DELETE", `admin/users/${by}`);
    expect(await user.sync(project.path, "--reconcile")).toMatchObject({ code: 0 });
    expect(await user.print("show", user.dir, "1", "--json")).not.toContain(by);
    expect(await user.json("show", user.dir, "1", "--earlier")).toMatchObject({
      author: by,
      conversation: [{ author: by, body: "And thanks." }],
    });
  });

  it("an item's old and new addresses lead to it after a rename", async () => {
    const { project, issue } = await addWithIssue("other/before");
    await project.comment(issue, "A remark.");
    const addresses = async () => {
      const item = await project.call("GET", `/issues/${issue.number}`);
      const [comment] = await project.call("GET", `/issues/${issue.number}/comments`);
      return [item.html_url, item.url, comment.html_url];
    };
    const user = real.newUser();
    await user.sync(project.path);
    const old = await addresses();
    await project.rename("acme/after");
    expect(await user.sync(project.path)).toMatchObject({ code: 0 });
    for (const address of [...old, ...(await addresses())])
      expect(await user.json("show", user.dir, address)).toMatchObject({ title: "About other/before" });
  });
}
