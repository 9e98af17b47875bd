import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { exportMirrors } from "../src/index.js";
import { filesBelow, FORGES, setUp } from "./setup.js";

const textBelow = (dir) => JSON.stringify(filesBelow(dir));
const TURNED_PRIVATE = { code: "ERR_NOT_PUBLIC", hint: expect.stringContaining("--now-private") };

describe.each(["html", "markdown"])("an export as %s", (format) => {
  it("drops an item once it is confidential, deleted or transferred", async () => {
    const [gitlab, github] = [await setUp("gitlab"), await setUp("github")];
    const [secret, deleted] = [0, 1].map(() => gitlab.project.openIssue({ title: "A jackal" }));
    const moved = github.project.openIssue({ title: "A jackal" });
    async function syncAndExport() {
      for (const { sync } of [gitlab, github]) await sync({ reconcile: true });
      return exportMirrors([gitlab.open(), github.open()], gitlab.out, { format });
    }
    expect(await syncAndExport()).toMatchObject({ items: 3, leftOut: {} });
    gitlab.project.makeConfidential(secret);
    gitlab.project.delete(deleted);
    github.project.transfer(moved, github.forge.addProject("acme/other"));
    expect((await syncAndExport()).leftOut).toEqual({
      "confidential issue": 1,
      "deleted item": 1,
      "transferred item": 1,
    });
    expect(textBelow(gitlab.out)).not.toContain("jackal");
  });

  it("holds back what changed after the project was last seen to be public", async () => {
    const { project, dir, out, open, sync } = await setUp();
    const issue = project.openIssue({ title: "An okapi" });
    await sync();
    await exportMirrors([open()], out, { format });
    const { visibility_at: checkedAt } = open().manifest;
    project.comment(issue, "A jackal.");
    await sync();
    // This is how a sync leaves the manifest if it is killed before its last request.
    const manifest = JSON.parse(readFileSync(join(dir, "manifest.json"), "utf8"));
    writeFileSync(
      join(dir, "manifest.json"),
      JSON.stringify({ ...manifest, visibility_at: checkedAt, visibility_unconfirmed: true }),
    );
    expect(await exportMirrors([open()], out, { format })).toMatchObject({ items: 0, waiting: 1 });
    expect(textBelow(out)).toContain("An okapi");
    expect(textBelow(out)).not.toContain("jackal");
  });

  it("holds back everything if the first sync with a login could not check the project", async () => {
    const { project, out, open, sync, edit } = await setUp();
    const issue = project.openIssue({ title: "An okapi" });
    await sync();
    await exportMirrors([open()], out, { format });
    project.comment(issue, "A jackal.");
    await sync();
    // An anonymous sync notes no visibility, so this is what is left if the first one with a token is killed.
    const unchecked = { visibility: undefined, visibility_at: undefined, visibility_unconfirmed: true };
    edit("manifest.json", (manifest) => Object.assign(manifest, unchecked));
    expect(await exportMirrors([open()], out, { format })).toMatchObject({ items: 0, waiting: 1 });
    expect(textBelow(out)).toContain("An okapi");
    expect(textBelow(out)).not.toContain("jackal");
    // Nothing says that this project was ever public, so a new directory has no reason to wait.
    expect(await exportMirrors([open()], `${out}-new`, { format })).toMatchObject({ items: 1 });
  });

  it("counts the comments that it leaves out as spam or abuse", async () => {
    const { project, out, open, sync } = await setUp();
    const issue = project.openIssue();
    for (const reason of ["spam", "abuse", "outdated"])
      project.hideComment(issue, project.comment(issue, "A jackal."), reason);
    await sync();
    expect((await exportMirrors([open()], out, { format })).leftOut).toEqual({ "hidden comment": 2 });
    expect((await exportMirrors([open()], out, { format, everything: true })).leftOut).toEqual({});
  });

  it("has the attachments that no page shows only with everything", async () => {
    const { project, out, open, sync, attach } = await setUp();
    project.openIssue();
    await sync();
    attach(["https://files.example/a.html", "text/html", "A jackal."]);
    await exportMirrors([open()], out, { format });
    expect(textBelow(out)).not.toContain("jackal");
    await exportMirrors([open()], out, { format, everything: true });
    const files = filesBelow(out);
    const { file } = JSON.parse(files["acme-widgets/attachments/index.json"])["https://files.example/a.html"];
    expect(files[`acme-widgets/${file}`]).toBe("A jackal.");
    // A web server must not take a stranger's file for a page.
    if (format === "html") expect(file).toMatch(/\.bin$/);
  });
});

it.each([
  { visibility: "public", stopped: true },
  { visibility: "public", stopped: false },
  { visibility: "private", stopped: false, was_stopped: true },
])("an export stops if only the record of pushes shows that the project was public: %o", async (pushed) => {
  const { project, dir, out, open, sync } = await setUp("gitlab");
  project.options.private = true;
  project.makeConfidential(project.openIssue({ title: "A jackal" }));
  await sync();
  // Earlier versions wrote this file, but did not note in the manifest that a project had been public.
  writeFileSync(join(dir, ".forge-sync/pushed.json"), JSON.stringify(pushed));
  await expect(exportMirrors([open()], out)).rejects.toMatchObject(TURNED_PRIVATE);
  await exportMirrors([open()], out, { nowPrivate: true });
  expect(textBelow(out)).not.toContain("jackal");
});

it("a reference to an item that is left out leads to the forge", async () => {
  const { project, out, open, sync } = await setUp("gitlab");
  const [secret, deleted] = [0, 1, 2].map(() => project.openIssue());
  project.openIssue({ body: "See #1, #2 and #3." });
  await sync();
  project.makeConfidential(secret);
  project.delete(deleted);
  await sync({ reconcile: true });
  await exportMirrors([open()], out);
  const [, page] = Object.entries(filesBelow(out)).find(([path]) => path.endsWith("issues/4.html"));
  expect([1, 2, 3].filter((number) => page.includes(`issues/${number}.html`))).toEqual([3]);
});

it.each(FORGES)(
  "an export of %s stops when the project turns private, until it is told once",
  async (provider) => {
    const { project, out, open, sync } = await setUp(provider);
    project.openIssue();
    await sync();
    await exportMirrors([open()], out);
    const before = textBelow(out);
    project.options.private = true;
    project.openIssue({ title: "A jackal" });
    await sync();

    for (const target of [out, `${out}-new`])
      await expect(exportMirrors([open()], target)).rejects.toMatchObject(TURNED_PRIVATE);
    expect([textBelow(out), existsSync(`${out}-new`)]).toEqual([before, false]);
    await exportMirrors([open()], `${out}-all`, { everything: true });
    await expect(exportMirrors([open()], `${out}-all`)).rejects.toMatchObject(TURNED_PRIVATE);
    await exportMirrors([open()], out, { nowPrivate: true });
    await exportMirrors([open()], out);
    expect(textBelow(out)).toContain("A jackal");
  },
);

it("a project that has turned private does not stop the others, and keeps its earlier pages", async () => {
  const [turned, other] = [await setUp("github"), await setUp("gitlab")];
  for (const round of ["okapi", "jackal"]) {
    turned.project.options.private = round === "jackal";
    turned.project.openIssue({ title: `A private ${round}` });
    other.project.openIssue({ title: `Another ${round}` });
    for (const { sync } of [turned, other]) await sync();
    const { refusals } = await exportMirrors([turned.open(), other.open()], other.out);
    expect(refusals).toMatchObject(round === "jackal" ? [TURNED_PRIVATE] : []);
  }
  expect(
    ["A private okapi", "A private jackal", "Another jackal"].map((text) =>
      textBelow(other.out).includes(text),
    ),
  ).toEqual([true, false, true]);
});

it.each([
  ["has always been private", true],
  ["was public once", false],
])("the confidential issues of a project that %s", async (_name, isPrivateAtFirst) => {
  const { project, out, open, sync } = await setUp("gitlab");
  project.makeConfidential(project.openIssue({ title: "A jackal" }));
  for (const isPrivate of [isPrivateAtFirst, true]) {
    project.options.private = isPrivate;
    await sync();
  }
  await exportMirrors([open()], out, { nowPrivate: true });
  expect(textBelow(out).includes("jackal")).toBe(isPrivateAtFirst);
});
