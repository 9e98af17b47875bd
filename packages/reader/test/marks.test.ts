import { people } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { elements, textOf, withClass } from "./dom.js";
import { filesBelow, FORGES, PNG, setUp } from "./setup.js";

const me = people.maintainer;
const pills = (html) => withClass(html, "pill").map(textOf);
const folded = (html) =>
  elements(html, "details")
    .filter(({ attrs }) => !attrs.some(({ name }) => name === "open"))
    .map(textOf)
    .join();
const foldedMarkdown = (text) => text.match(/<details>[^]*?<\/details>/g)?.join() ?? "";

async function exported(world, options) {
  await world.export(options);
  return filesBelow(world.out);
}

it("marks a confidential issue and an internal note on every page, and in every exported file, that has them", async () => {
  const world = await setUp("gitlab");
  const { project, pathOf } = world;
  const [secret, open] = [project.openIssue({ title: "okapi" }), project.openIssue({ title: "plain" })];
  project.makeConfidential(secret);
  project.comment(open, `Is it a zebra, @${me}?`);
  await world.sync();
  world.edit(`${open.dir}/discussions.json`, ([{ notes }]) => (notes[0].internal = true));
  const { page, post } = await world.start();
  for (const path of ["", "list", "search?q=okapi", pathOf(secret)])
    expect(pills(await page(path)), path).toContain("confidential");
  for (const path of ["", "search?q=zebra", pathOf(open)])
    expect(pills(await page(path)), path).toContain("internal");
  expect(pills(await page(pathOf(open)))).not.toContain("confidential");
  await post("snooze", { mirror: pathOf(secret).split("/")[0], item: "#1" });
  expect(
    withClass(await page(), "snoozed")
      .map(textOf)
      .join(),
  ).toContain("confidential");

  for (const format of ["html", "markdown"]) {
    const files = Object.entries(await exported(world, { format, everything: true }));
    for (const [word, mark] of [
      ["okapi", "confidential"],
      ["zebra", "internal"],
    ]) {
      const having = files.filter(([path, text]) => text.includes(word) && !path.includes("/words-"));
      expect(having.length).toBeGreaterThan(0);
      for (const [path, text] of having) expect(text, path).toContain(mark);
    }
  }
});

it.each(["spam", "abuse", "off-topic"])(
  "folds a comment that is hidden as %s, or leaves it out of an export",
  async (reason) => {
    const world = await setUp();
    const { project, pathOf } = world;
    const [issue, link] = [project.openIssue(), "https://files.example/a.png"];
    project.hideComment(
      issue,
      project.comment(issue, `An okapi ![](${link})`, { by: "okapi-seller" }),
      reason,
    );
    await world.sync();
    world.attach([link, "image/png", PNG]);
    const mark = `hidden as ${reason}`;
    const { page } = await world.start();
    expect(folded(await page(pathOf(issue)))).toContain("An okapi");
    for (const path of [pathOf(issue), "search?q=okapi"]) expect(pills(await page(path))).toContain(mark);

    for (const everything of [false, true]) {
      const isGiven = everything || reason === "off-topic";
      const site = await exported(world, { everything });
      expect(pills(site[`${pathOf(issue)}.html`])).toContain(mark);
      expect(folded(site[`${pathOf(issue)}.html`]).includes("An okapi")).toBe(isGiven);
      expect(Object.values(site).join().includes("okapi")).toBe(isGiven);
      expect(Object.keys(site).some((path) => path.includes("/attachments/"))).toBe(isGiven);
      const notes = await exported(world, { everything, format: "markdown" });
      expect(notes[`${pathOf(issue)}.md`]).toContain(mark);
      expect(foldedMarkdown(notes[`${pathOf(issue)}.md`]).includes("An okapi")).toBe(isGiven);
      expect(Object.values(notes).join().includes("okapi")).toBe(isGiven);
    }
  },
);

describe.each(FORGES)("on %s", (provider) => {
  it("marks a deleted item on every served page that has it", async () => {
    const { project, sync, start, pathOf } = await setUp(provider);
    const issue = project.openIssue({ title: "okapi" });
    await sync();
    project.delete(issue);
    await sync({ reconcile: true });
    const { page } = await start();
    for (const path of ["", "list?state=all", "search?q=okapi", pathOf(issue)]) {
      expect(await page(path), path).toContain("okapi");
      expect(pills(await page(path)), path).toContain("deleted");
    }
  });

  it.each(["html", "markdown"])(
    "exports earlier texts as %s, folded and with their files, only with everything",
    async (format) => {
      const world = await setUp(provider);
      const { project, forge, clock } = world;
      const places = ["body", "edited", "deleted"];
      const textIn = (place) => `okapi-${place} ![](https://files.example/${place}.png)`;
      const issue = project.openIssue({ body: textIn("body") });
      const [edited, deleted] = ["edited", "deleted"].map((place) => project.comment(issue, textIn(place)));
      project.comment(issue, "Bye", { by: "okapi-leaver" });
      await world.sync();
      project.editBody(issue, "New");
      project.editComment(issue, edited, "New");
      project.deleteComment(issue, deleted);
      forge.deleteAccount("okapi-leaver");
      clock.advance(120_000);
      project.comment(issue, "Later");
      await world.sync({ reconcile: true });
      world.attach(
        ...places.map((place) => [`https://files.example/${place}.png`, "image/png", Buffer.from(place)]),
      );
      const saved = (files) =>
        Object.keys(files)
          .filter((path) => /attachments\/[\da-f]{64}/.test(path))
          .map((path) => files[path]);

      const all = await exported(world, { format, everything: true });
      const text = all[`${world.pathOf(issue)}.${format === "html" ? "html" : "md"}`];
      for (const place of places)
        expect((format === "html" ? folded : foldedMarkdown)(text)).toContain(`okapi-${place}`);
      expect(text).toMatch(/Deleted accounts.*okapi-leaver/);
      expect(saved(all).sort()).toEqual(places.toSorted());

      const plain = await exported(world, { format });
      expect(Object.values(plain).join()).not.toMatch(/okapi|Deleted accounts|Earlier texts/);
      expect(saved(plain)).toEqual([]);
    },
  );
});
