// Mirrors are exported, put into the real server by its own importer, and read back.
import { join } from "node:path";
import { people } from "@x/test-forge";
import { setUpMirror } from "@x/test-mirror";
import { expect, it } from "vitest";
import { request } from "../src/index.js";
import { ATTACH, fullMirror, ODD_TEXT } from "./full-mirror.js";

export function restore(real) {
  /** Runs the printed command and the check, and gives means to read the result. */
  async function restoreFrom(user, dir, name) {
    const printed = await user.print(
      "export",
      dir,
      "--format",
      "gitea",
      "--out",
      join(user.home, name),
      "--allow-private",
    );
    const args = /APP_INI (restore-repo .*)/
      .exec(printed)[1]
      .replace(/--owner_name .*/, `--owner_name other --repo_name ${name}`);
    await real.gitea.command(...args.split(" "));
    const address = `${real.api.access.origin}/other/${name}`;
    expect(await user.print("restore", dir, "--to", address, "--check", "--allow-private")).toContain(
      "all is there",
    );
    const page = async (path) => request(real.api.access.origin + path);
    return {
      get: (path) => real.api.get(`repos/other/${name}${path}`),
      page,
      itemPage: async (number) => (await page(`/other/${name}/pulls/${number}`)).body,
    };
  }

  it.each(["github", "gitlab", "forgejo"])("takes a mirror of %s", async (provider) => {
    const { dir, main } = await fullMirror(provider);
    const { get, page, itemPage } = await restoreFrom(real.newUser(), dir, provider);
    expect(await get("/issues/1")).toMatchObject({
      title: "The cache grows",
      body: expect.stringContaining(ODD_TEXT),
      state: "closed",
      labels: [{ name: "bug" }],
      milestone: { title: "1.0" },
    });
    expect(await get("/pulls/2")).toMatchObject({ merged: true, merge_base: main });
    const reviews = await get("/pulls/3/reviews");
    expect(reviews.map(({ state }) => state)).toEqual(["COMMENT", "APPROVED"]);
    expect(await get(`/pulls/3/reviews/${reviews[0].id}/comments`)).toMatchObject([
      { body: "Why three?", position: 2, diff_hunk: expect.stringContaining("+three") },
    ]);
    for (const path of provider === "github" ? ["4", "5", "5/files"] : [])
      expect((await page(`/other/github/pulls/${path}`)).status, path).toBe(200);
    expect(await itemPage(3)).toContain(people.reviewer);
    expect((await get("/wiki/pages")).map(({ title }) => title)).toEqual(["Home"]);
    expect((await page(`/other/${provider}/releases/download/v1/widgets.txt`)).body).toBe("The content.");
    const html = (await page(`/other/${provider}/issues/1`)).body;
    expect(html).toContain(people.newcomer);
    const [, picture] = /<img[^>]* src="([^"]*shot\.png)"/.exec(html) ?? [];
    expect(picture && (await page(picture)).body).toBe(ATTACH[provider] && "A picture.");
  });

  it("shows every page of the pull requests of a mirror without code", async () => {
    const { project, dir, sync } = await setUpMirror("github");
    const [, merged] = [project.openReview(), project.openReview()];
    project.merge(merged);
    await sync();
    const { page } = await restoreFrom(real.newUser(), dir, "no-code");
    for (const path of ["1", "1/commits", "1/files", "2", "2/commits", "2/files"])
      expect((await page(`/other/no-code/pulls/${path}`)).status, path).toBe(200);
  });

  it("takes back a project of its own that was deleted", async () => {
    const { user, project } = real.whole;
    const before = await user.json("show", user.dir, "1", "--diff");
    await project.remove();
    const { get } = await restoreFrom(user, user.dir, "again");
    await real.api.call("PATCH", `repos/other/again/labels/${(await get("/labels"))[0].id}`, {
      color: "000000",
    });
    expect(
      await user.run("restore", user.dir, "--to", `${real.api.access.origin}/other/again`, "--check"),
    ).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^The project is not private.*\nThe label "shared" has another colour/),
    });
    const reader = real.newUser();
    await reader.sync("other/again", "--everything");
    const after = await reader.json("show", reader.dir, "1", "--diff");
    const essence = ({ title, state, labels, created_at, diff, review, conversation }) => [
      title,
      state,
      labels,
      created_at,
      diff,
      review.head_sha,
      conversation.filter(({ verdict }) => verdict).map(({ verdict, body, at }) => [verdict, body, at]),
    ];
    expect(essence(after)).toEqual(essence(before));
  });
}
