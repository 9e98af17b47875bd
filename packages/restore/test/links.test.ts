// Each kind of link to the project itself, by each route.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { NORMALISERS } from "@x/test-mirror";
import { expect, it } from "vitest";
import { exportForGitea } from "../src/index.js";
import { PROVIDERS, setUp } from "./setup.js";

/** A page's path on each forge, in the order of `PROVIDERS`. */
const PAGES = [
  ["/blob/main/f", "/-/blob/main/f", "/src/main/f"],
  ["/raw/main/f", "/-/raw/main/f", "/raw/main/f"],
  ["/wiki/Home", "/-/wikis/Home", "/wiki/Home"],
  ["/releases/tag/v1", "/-/releases/v1", "/releases/tag/v1"],
  ["/releases/download/v1/file.txt", "/-/releases/v1/downloads/file.txt", "/releases/download/v1/file.txt"],
];
const pathsOn = (provider) => PAGES.map((paths) => paths[PROVIDERS.indexOf(provider)]);
const linksIn = (text) => text.match(/(?<=\]\()[^)]+/g);

async function exported({ dir, root }) {
  await exportForGitea(dir, NORMALISERS, join(root, "out"));
  return (name) => JSON.parse(readFileSync(join(root, "out", name), "utf8"));
}

it.each(PROVIDERS.map((from, at) => [from, PROVIDERS.at(at - 1)]))(
  "leads a link from %s to the page on %s, and in an export",
  async (from, to) => {
    const world = await setUp(from, to);
    const { project, sync, restore, copy, allTexts } = world;
    project.code.setRef("refs/tags/v1", project.code.add("main", { f: "one\n" }));
    project.wiki.add("main", { "Home.md": "Welcome.\n" });
    project.addReleaseFile(project.addRelease("v1"), "file.txt", "The content.");
    project.openIssue({
      body: pathsOn(from)
        .map((path) => project.webUrl + path)
        .join(" "),
    });
    await sync();
    await restore();
    expect(linksIn(allTexts()[0])).toEqual(
      pathsOn(to).map((path) => copy.webUrl + path.replace(/\/downloads.*/, "")),
    );
    expect(linksIn((await exported(world))("issue.yml")[0].content)).toEqual(pathsOn("forgejo"));
  },
);

it("rewrites a reference in a title", async () => {
  const world = await setUp("gitlab", "github");
  const issue = world.project.openIssue({ title: "Undo !1" });
  world.project.openReview();
  await world.sync();
  await world.restore();
  expect([world.contentOf(issue).title, (await exported(world))("issue.yml")[0].title]).toEqual([
    "Undo #2",
    "Undo #2",
  ]);
});

it("keeps a picture that Gitea's editor has pasted, as one file under its name", async () => {
  const world = await setUp("forgejo", "forgejo");
  const { project, sync, restore, copy, contentOf } = world;
  const issue = project.openIssue();
  const address = project.attach(issue, "shot.png", "A picture.").replace(/.*\/(?=attachments)/, "");
  project.editBody(issue, `<img width="200" src="${address}"> ![](${address}) ![](/${address})`);
  await sync();
  expect((await restore()).check.problems).toEqual([]);
  for (const text of [contentOf(issue).body, (await exported(world))("issue.yml")[0].content])
    expect(text.match(/\/releases\/download\/[\w-]+\/\w+-shot\.png/g)).toHaveLength(4);
  expect(copy.releases.flatMap(({ files }) => files)).toHaveLength(1);
});
