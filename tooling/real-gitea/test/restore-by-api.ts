// Mirrors are put into the real server with only a token, and read back.
import { people } from "@x/test-forge";
import { beforeAll, expect, it } from "vitest";
import { addProject, request } from "../src/index.js";
import { fullMirror, ODD_TEXT } from "./full-mirror.js";

export function restoreByApi(real) {
  let writer;
  const restore = (dir, { path }, ...flags) =>
    writer.run("restore", dir, "--to", `${real.api.access.origin}/${path}`, "--token-env", "TOKEN", ...flags);

  async function restoreWhole(dir, target, ...flags) {
    const { code, stdout, stderr } = await restore(dir, target, "--yes", ...flags);
    expect(code, stdout + stderr).toBe(0);
    expect(stdout).toContain("all is there");
  }

  beforeAll(async () => {
    const token = await real.api.addToken(people.maintainer, ["write:issue", "write:repository"]);
    writer = real.newUser({ token });
  });

  it("takes back a project of its own that was deleted, under its name", async () => {
    const { user, project } = real.whole;
    const target = await addProject(real.api, project.path, { private: true });
    await restoreWhole(user.dir, target);
    expect(await target.call("GET", "/pulls/1")).toMatchObject({
      title: "Bound the cache",
      head: { ref: "bound" },
      labels: [{ name: "shared" }],
    });

    const [verdict] = await target.call("GET", "/issues/1/comments");
    await target.deleteComment({ number: 1 }, verdict.id);
    expect(await restore(user.dir, target, "--check")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^#1 .* by sample-maintainer .* is missing/),
    });
  });

  it("takes a mirror of another forge, notifies nobody and makes no back-link", async () => {
    const { origin } = real.api.access;
    const { project: neighbour, busy } = real.sample;
    const { dir } = await fullMirror("gitlab", (project) => {
      const files = { big: project.code.lfsPointer("Large."), ".gitattributes": "big filter=lfs\n" };
      project.code.add("large", files);
      const address = `${origin}/${neighbour.path}/issues/${busy.number}`;
      const body = `@${people.newcomer}, see ${neighbour.path}#${busy.number}, ${address} and [this](${address}).`;
      const loud = project.openIssue({ title: `For @${people.newcomer}`, body });
      project.comment(loud, body);
      project.lock(loud);
    });
    const effects = async () => [
      await real.api.get("notifications?all=true", { as: people.newcomer }),
      await neighbour.call("GET", `/issues/${busy.number}/timeline`),
    ];
    const before = await effects();
    const target = await addProject(real.api, "other/by-api");
    await restoreWhole(dir, target, "--allow-private");

    const get = (path) => target.call("GET", path);
    expect(await get("/issues/1")).toMatchObject({
      body: expect.stringContaining(ODD_TEXT),
      state: "closed",
      labels: [{ name: "bug" }],
      milestone: { title: "1.0" },
    });
    expect(await get("/issues/2")).toMatchObject({ is_locked: true });
    const [review] = await get("/pulls/4/reviews");
    expect(await get(`/pulls/4/reviews/${review.id}/comments`)).toMatchObject([
      {
        body: expect.stringContaining("Why three?"),
        position: 2,
        diff_hunk: expect.stringContaining("+three"),
      },
    ]);
    expect((await get("/wiki/page/Home")).content_base64).toBe(btoa("Welcome.\n"));
    expect(await get("/media/big?ref=large")).toBe("Large.");
    const html = (await request(`${origin}/${target.path}/issues/1`)).body;
    const [, picture] = /<img[^>]* src="([^"]*shot\.png)"/.exec(html);
    expect((await request(new URL(picture, origin).href)).body).toBe("A picture.");
    expect(await effects()).toEqual(before);

    // The same words do have both effects if they are written as they were.
    const { body } = await get("/issues/2");
    await target.comment({ number: 1 }, body.replaceAll("\u200b", "").replaceAll("/./", "/"));
    await expect
      .poll(async () => (await effects())[0].length, { timeout: 30_000 })
      .toBe(before[0].length + 1);
    expect((await effects())[1]).toHaveLength(before[1].length + 1);
  });
}
