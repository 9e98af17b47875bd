// These tests restart the server.
import { expect, it } from "vitest";
import { addProject } from "../src/index.js";

export function serverChanges(real) {
  it("a rollback to an older dump is reported once, and what it lost is kept", async () => {
    const project = await addProject(real.api, "other/rolled-back");
    await project.openIssue({ title: "Old" });
    const rollBack = await real.gitea.backUpDatabase();
    const lost = await project.openIssue({ title: "Lost" });
    await project.comment(lost, "Only the mirror has this jackal.");
    const user = real.newUser();
    await user.sync(project.path);
    await rollBack();
    expect(await project.openIssue({ title: "New" })).toMatchObject({ id: lost.id, number: lost.number });

    const { code, stderr } = await user.sync(project.path);
    expect(stderr).toMatch(new RegExp(`rolled back.*issue ${lost.number}`));
    expect(code).toBe(1);
    expect(await user.sync(project.path)).toMatchObject({ code: 0 });
    expect(await user.json("show", user.dir, String(lost.number))).toMatchObject({
      title: "New",
      conversation: [],
    });
    const [kept] = await user.json("search", "jackal", user.dir);
    expect(kept.title).toBe("Lost");
    expect(user.goneReason(`issues/${kept.number}`)).toBe("lost");
  });

  it("syncs over HTTPS too, but not without trusting the certificate", async () => {
    const project = await addProject(real.api, "other/secured");
    await project.openIssue({ title: "Sent over TLS" });
    await real.gitea.stop();
    await real.gitea.configure("https");
    await real.gitea.serve();
    const stranger = real.newUser({ caFile: undefined });
    expect(await stranger.sync(project.path)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("certificate"),
    });
    const user = real.newUser();
    expect(await user.sync(project.path)).toMatchObject({ code: 0 });
    expect(await user.json("list", user.dir)).toMatchObject([
      { title: "Sent over TLS", url: expect.stringMatching(/^https:/) },
    ]);
  });
}
