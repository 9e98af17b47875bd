// `--everything` on a private repository. Each test goes on with the mirror that the one before it left.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { people } from "@x/test-forge";
import { git } from "@x/test-kit";
import { beforeAll, expect, it, vi } from "vitest";
import { addProject } from "../src/index.js";

const { maintainer, contributor } = people;

export function code(real) {
  let user, project, pull, reviewed;
  const read = (path) => readFileSync(join(user.dir, path), "utf8");

  async function sync() {
    const { code: exitCode, stderr } = await user.sync(project.path, "--everything");
    expect(exitCode, stderr).toBe(0);
    expect(await user.json("status", user.dir, "--deep")).toMatchObject({
      problems: [],
      gaps: [],
      not_mirrored: [],
    });
  }

  beforeAll(async () => {
    user = real.newUser();
    project = await addProject(real.api, "other/whole", { private: true });
    await project.pushBranches([
      { name: "main", author: maintainer, commits: [{ "README.md": "Widgets\n" }] },
      { name: "bound", author: contributor, commits: [{ "cache.js": "limit(10);\n" }] },
    ]);
    real.whole = { user, project };
    pull = await project.openReview({ title: "Bound the cache", head: "bound" });
    reviewed = pull.head.sha;
    await project.review(pull, "approved", { body: "Good.", by: maintainer });
    await project.addReleaseFile(
      await project.addRelease("v1", { body: "The first." }),
      "widgets.txt",
      "The content.",
    );
    await real.api.call("POST", "orgs/other/labels", { name: "shared", color: "ee0701" });
    await project.label(pull, "shared");
  });

  it("saves the code, the release's file and the organisation's label, and finds no wiki", async () => {
    await sync();
    expect(git(join(user.dir, "code.git"), "rev-parse", `refs/pull/${pull.number}/head`)).toBe(reviewed);
    expect(Object.values(JSON.parse(read("release-files/index.json"))).map(({ file }) => read(file))).toEqual(
      ["The content."],
    );
    expect(JSON.parse(read("organisation-labels.json"))).toMatchObject([{ name: "shared" }]);
    expect(JSON.parse(read("about.json"))).toMatchObject({ default_branch: "main" });
  });

  it("saves a new wiki, keeps a head that was forced away, and tells that it was only rebased", async () => {
    await project.addWikiPage("Home", "Welcome.");
    await project.call("POST", "/contents/NEWS.md", { content: Buffer.from("News\n").toString("base64") });
    await project.call("POST", `/pulls/${pull.number}/update?style=rebase`, {}, contributor);
    const hasMoved = async () =>
      (await project.call("GET", `/issues/${pull.number}/timeline?limit=5&page=1`)).some(({ body }) =>
        body.includes('"is_force_push":true'),
      );
    await vi.waitUntil(hasMoved, { timeout: 120_000, interval: 500 });
    await sync();
    expect(git(join(user.dir, "wiki.git"), "show", "HEAD:Home.md")).toBe("Welcome.");
    expect(
      git(join(user.dir, "code.git"), "for-each-ref", "--format=%(objectname)", "refs/forge-sync/former"),
    ).toContain(reviewed);
    expect(
      await user.print("diff", user.dir, String(pull.number), "--since", "mine", "--me", maintainer),
    ).toContain("Only rebased since your review");
  });
}
