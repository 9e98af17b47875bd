import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { addSampleContent } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { exportMirrors } from "../src/index.js";
import { attribute, elements } from "./dom.js";
import { HOSTILE } from "./hostile.js";
import { filesBelow, FORGES, mainText, PNG, setUp, titles } from "./setup.js";

async function mirrored(provider) {
  const world = await setUp(provider);
  const sample = addSampleContent(world.project);
  await world.sync();
  return { ...world, sample };
}

it.each(FORGES)(
  "writes a site of %s whose links are all relative and all lead somewhere",
  async (provider) => {
    const world = await mirrored(provider);
    expect(await world.export()).toMatchObject({ items: 9, unchanged: 0, removed: 0, gaps: [] });
    const files = filesBelow(world.out);
    const reached = new Set(["index.html"]);
    for (const path of reached) {
      expect(Object.keys(files)).toContain(path);
      if (!path.endsWith(".html")) continue;
      const links = elements(files[path]).flatMap(({ attrs }) =>
        attrs.filter(({ name }) => /^(href|src|action)$/.test(name)),
      );
      for (const { value } of links.filter(({ value }) => !/^(#|https:)/.test(value))) {
        expect(value).not.toMatch(/^\//);
        reached.add(posix.join(posix.dirname(path), value.replace(/[?#].*/, "")));
      }
    }
    expect(Object.keys(files).filter((path) => path.endsWith(".html") && !reached.has(path))).toEqual([]);
    const served = await (await world.start()).page(world.pathOf(world.sample.stale));
    expect(mainText(files[`${world.pathOf(world.sample.stale)}.html`])).toBe(
      mainText(served).replace("Mark as readSnooze", ""),
    );
  },
);

it("writes nothing personal, and the same whoever runs it", async () => {
  const world = await mirrored("gitlab");
  world.edit("todos.json", (todos) =>
    todos.push({ body: "A private to-do", target: { title: "A private to-do" } }),
  );
  await world.export();
  const all = JSON.stringify(filesBelow(world.out));
  for (const words of ["A private to-do", "Up next", "Snooze", world.scratch])
    expect(all).not.toContain(words);
  expect(await exportMirrors([world.open({ me: [] })], world.out)).toMatchObject({ written: 0 });
});

it("pages its lists, newest first", async () => {
  const world = await setUp();
  for (let at = 1; at <= 52; at++) world.project.openIssue({ title: `Issue ${at}` });
  await world.sync();
  await world.export();
  expect(titles(filesBelow(world.out)["acme-widgets/issues/open-2.html"])).toEqual(["Issue 2", "Issue 1"]);
});

it("copies only the attachments that a page shows, and no SVG under a name that a browser would run", async () => {
  const world = await setUp();
  const [png, svg, old] = ["a.png", "b.svg", "c.png"].map((name) => `https://files.example/${name}`);
  world.project.openIssue({ body: `![](${png}) ![](${svg})` });
  await world.sync();
  world.attach([png, "image/png", PNG], [svg, "image/svg+xml", "<svg/>"], [old, "image/png", "withdrawn"]);
  await world.export();
  const copies = readdirSync(join(world.out, "acme-widgets/attachments"));
  expect(copies.map(posix.extname).sort()).toEqual([".bin", ".png"]);
  const [image] = elements(filesBelow(world.out)["acme-widgets/issues/1.html"], "img");
  expect(existsSync(join(world.out, "acme-widgets/issues", attribute(image, "src")))).toBe(true);
});

it("writes one Markdown file for each item, with front matter that no title can break", async () => {
  const world = await mirrored();
  const title = `a: "b" --- ${HOSTILE[0]}`;
  const issue = world.project.openIssue({ title, labels: ["x, y"], body: `---\n${HOSTILE.join("\n\n")}` });
  world.project.comment(issue, "A *quokka*");
  await world.sync();
  await world.export({ format: "markdown" });
  const files = filesBelow(world.out);
  expect(Object.keys(files).filter((path) => path.endsWith(".md"))).toHaveLength(10);
  const [, frontMatter, body] = /^---\n(.*?)\n---\n(.*)/s.exec(files[`${world.pathOf(issue)}.md`]);
  expect(parse(frontMatter)).toMatchObject({
    title,
    labels: ["x, y"],
    number: 10,
    state: "open",
    kind: "issue",
  });
  expect(body).toContain("A *quokka*");
  expect(frontMatter + body).not.toMatch(/<(script|img|iframe)|!\[/);
});

describe.each(["html", "markdown"])("a second export as %s", (format) => {
  it("rewrites only what changed, mends what was lost, and removes what is left over", async () => {
    const world = await mirrored();
    const { out, project, sample } = world;
    const ending = format === "html" ? ".html" : ".md";
    const inodes = () =>
      Object.keys(filesBelow(out)).map((path) => `${path} ${statSync(join(out, path)).ino}`);
    const { written } = await world.export({ format });
    const before = inodes();
    expect(await world.export({ format })).toMatchObject({ written: 0, unchanged: written });
    expect(inodes()).toEqual(before);

    project.comment(sample.stale, "Quokka");
    await world.sync();
    await world.export({ format });
    const changed = inodes().filter((each) => !before.includes(each) && /\/\d+[.-]/.test(each));
    expect(changed).toEqual([expect.stringContaining(world.pathOf(sample.stale) + ending)]);

    rmSync(join(out, world.pathOf(sample.stale) + ending));
    rmSync(join(world.dir, sample.closed.dir), { recursive: true });
    await world.export({ format });
    await exportMirrors([world.open()], `${out}-fresh`, { format });
    expect(filesBelow(out)).toEqual(filesBelow(`${out}-fresh`));
  });
});

it("can be run again after it was interrupted", async () => {
  const world = await mirrored();
  let checks = 0;
  const signal = { throwIfAborted: () => expect(++checks, "Interrupted").toBeLessThan(4) };
  await expect(world.export({ signal })).rejects.toThrow("Interrupted");
  expect((await world.export()).unchanged).toBeGreaterThan(0);
});

it("names the file that it could not write", async () => {
  const world = await mirrored();
  const unfinished = join(world.out, `.forge-sync-export.${process.pid}`);
  const signal = { throwIfAborted: () => mkdirSync(unfinished, { recursive: true }) };
  await expect(world.export({ signal })).rejects.toMatchObject({
    code: "ERR_WRITE_FAILED",
    message: expect.stringMatching(/out\/acme-widgets\/.*\.html could not be written/),
  });
});

it("takes the mirror's modes, also when they have changed", async () => {
  const world = await mirrored();
  const modes = () => {
    const paths = ["", ...readdirSync(world.out, { recursive: true })];
    return [
      ...new Set(paths.map((path) => (statSync(join(world.out, path)).mode & 0o777).toString(8))),
    ].sort();
  };
  await world.export();
  expect(modes()).toEqual(["600", "700"]);
  chmodSync(world.dir, 0o770);
  await world.export();
  expect(modes()).toEqual(["660", "770"]);
});

it("keeps an earlier export of a project that cannot be read today, if asked to", async () => {
  const [widgets, tools] = [await mirrored(), await mirrored("gitlab")];
  const page = join(widgets.out, `${tools.pathOf(tools.sample.stale)}.html`);
  await exportMirrors([widgets.open(), tools.open()], widgets.out);
  await widgets.export({ keepOthers: true });
  expect(existsSync(page)).toBe(true);
  await widgets.export();
  expect(existsSync(page)).toBe(false);
});

it("goes on past a damaged item, and reports what is missing", async () => {
  const world = await mirrored();
  writeFileSync(join(world.dir, world.sample.mention.dir, "comments.json"), "{");
  const { items, gaps } = await world.export();
  expect(items).toBe(9);
  expect(gaps).toEqual([expect.stringMatching(/^acme\/widgets: 1 item is not mirrored in full/)]);
  expect(mainText(filesBelow(world.out)["index.html"])).toContain("1 item is not mirrored in full");
});

it("names a destination that cannot be made", async () => {
  const { sync, open, scratch } = await setUp();
  await sync();
  writeFileSync(join(scratch, "file"), "");
  await expect(exportMirrors([open()], join(scratch, "file/site"))).rejects.toMatchObject({
    code: "ERR_WRITE_FAILED",
    message: expect.stringContaining("file/site cannot hold the export"),
  });
});
