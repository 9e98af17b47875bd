import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { openMirror } from "@x/briefing";
import { NORMALISERS } from "@x/test-mirror";
import { describe, expect, it } from "vitest";
import { exportMirrors } from "../src/index.js";
import { filesBelow, setUp } from "./setup.js";

const refusal = (words) => ({ code: "ERR_UNSAFE_DESTINATION", message: expect.stringContaining(words) });

function put(path, text = "mine") {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

async function mirrored() {
  const world = await setUp();
  const issues = ["First", "Second"].map((title) => world.project.openIssue({ title }));
  await world.sync();
  return { ...world, issues, at: (path) => join(world.out, path) };
}

it("makes a first export beside what git, a host and Obsidian keep, but among no other files", async () => {
  const { out, at, dir, open, ...world } = await mirrored();
  execFileSync("git", ["init", "--quiet", out]);
  for (const path of [".nojekyll", "CNAME", ".obsidian/app.json", ".DS_Store"]) put(at(path));
  const before = filesBelow(out);
  for (const name of ["index.html", "README.md", "notes/CNAME", ".forge-sync-export/x"]) {
    const [top] = name.split("/");
    put(at(name));
    await expect(world.export()).rejects.toMatchObject(refusal(`holds ${top}, which no export wrote`));
    expect(filesBelow(out)).toEqual({ ...before, [name]: "mine" });
    rmSync(at(top), { recursive: true });
  }
  expect(await world.export()).toMatchObject({ items: 2, refusals: [] });
  expect(filesBelow(out)).toMatchObject(before);

  await expect(exportMirrors([open()], join(dir, "site"))).rejects.toMatchObject(
    refusal("within the mirror"),
  );
  cpSync(dir, at("mirror"), { recursive: true });
  await expect(exportMirrors([openMirror(at("mirror"), NORMALISERS)], out)).rejects.toMatchObject(
    refusal("holds the mirror"),
  );
});

it("leaves other files in an earlier export alone, also in a folder that it gives up", async () => {
  const { out, at, scratch, ...world } = await mirrored();
  await world.export();
  const paths = [".git", "README.md", "notes/a.md", "assets/logo.png", "acme-widgets/issues/99.md"];
  for (const path of paths) put(at(path));
  mkdirSync(at("acme-widgets/empty"));
  symlinkSync(scratch, at("acme-widgets/link"));
  const stamps = () =>
    [...paths, "notes", "acme-widgets/empty", "acme-widgets/link"].map((path) => lstatSync(at(path)).ctimeMs);
  const before = stamps();
  for (const format of ["html", "markdown", "html"])
    expect(await world.export({ format })).toMatchObject({ conflicts: [], refusals: [] });
  expect(stamps()).toEqual(before);
  expect(filesBelow(out)[".forge-sync-export"]).not.toMatch(/logo|99\.md|README/);
});

describe.each([
  ["html", ".html"],
  ["markdown", ".md"],
])("an export as %s", (format, ending) => {
  const pathOf = (number) => `acme-widgets/issues/${number}${ending}`;

  it("goes around whatever is in the way of a new file or folder, and says so until it is gone", async () => {
    const { at, project, scratch, ...world } = await mirrored();
    await world.export({ format });
    project.openIssue();
    project.openReview();
    await world.sync();
    const elsewhere = join(scratch, "elsewhere");
    put(join(elsewhere, "file"));
    const linkTo = (name) => (path) => symlinkSync(join(elsewhere, name), path);
    const links = ["file", ".", "missing"].map(linkTo);
    for (const [path, makers] of [
      [pathOf(3), [put, (path) => put(path, ""), mkdirSync, ...links]],
      ["acme-widgets/pulls", [put, ...links]],
    ]) {
      for (const make of makers) {
        rmSync(at(path), { recursive: true, force: true });
        make(at(path));
        const { ctimeMs } = lstatSync(at(path));
        for (let run = 0; run < 2; run++) {
          expect(await world.export({ format })).toMatchObject({
            items: 4,
            conflicts: [{ path }],
            refusals: [refusal(path)],
          });
        }
        expect(lstatSync(at(path)).ctimeMs).toBe(ctimeMs);
      }
      rmSync(at(path), { recursive: true });
    }
    expect(filesBelow(elsewhere)).toEqual({ file: "mine" });
    expect(await world.export({ format })).toMatchObject({ conflicts: [] });
  });

  it("keeps an edited file, updates the rest, and tells every time that withdrawn text may stay in it", async () => {
    const { at, out, project, issues, ...world } = await mirrored();
    const comments = issues.map((issue) => project.comment(issue, "swordfish"));
    await world.sync();
    await world.export({ format });
    const path = pathOf(1);
    appendFileSync(at(path), "My own note");
    const edited = readFileSync(at(path), "utf8");
    async function expectConflict(reason, words) {
      for (let run = 0; run < 2; run++) {
        const report = await world.export({ format });
        expect(report).toMatchObject({ conflicts: [{ path, reason }], refusals: [refusal(words)] });
        expect(readFileSync(at(path), "utf8")).toBe(edited);
      }
    }
    await expectConflict("edited", "has been edited");

    for (const [index, issue] of issues.entries()) project.editComment(issue, comments[index], "changed");
    await world.sync();
    await expectConflict("outdated", "may still hold text that was deleted");
    expect(JSON.stringify({ ...filesBelow(out), [path]: "" })).not.toContain("swordfish");

    project.delete(issues[0]);
    await world.sync({ reconcile: true });
    await expectConflict("withdrawn", "no longer belongs");
    rmSync(at(path));
    expect(await world.export({ format })).toMatchObject({ conflicts: [], refusals: [] });
  });

  it("does not take an edit for its own after it has kept a project that could not be read", async () => {
    const { at, out, ...world } = await mirrored();
    const other = await setUp("github", "acme/tools");
    await other.sync();
    await world.export({ format });
    appendFileSync(at(pathOf(1)), "My own note");
    await exportMirrors([other.open()], out, { format, keepOthers: true });
    expect((await world.export({ format })).conflicts).toEqual([{ path: pathOf(1), reason: "edited" }]);
  });

  it("takes a clone with other line endings, or an emptied file, for unedited", async () => {
    const { at, out, ...world } = await mirrored();
    await world.export({ format });
    const before = filesBelow(out);
    for (const [path, text] of Object.entries(before)) put(at(path), text.replaceAll("\n", "\r\n"));
    put(at(pathOf(1)), "");
    expect(await world.export({ format })).toMatchObject({ conflicts: [] });
    expect(filesBelow(out)).toEqual(before);
  });
});

it("tells of earlier files that were moved behind a link, and does not follow it", async () => {
  const { at, scratch, ...world } = await mirrored();
  await world.export();
  const moved = join(scratch, "moved");
  renameSync(at("acme-widgets/search"), moved);
  symlinkSync(moved, at("acme-widgets/search"));
  const before = filesBelow(moved);
  for (const [format, reason] of [
    ["html", "outdated"],
    ["markdown", "withdrawn"],
    ["markdown", "withdrawn"],
  ])
    expect((await world.export({ format })).conflicts).toEqual([{ path: "acme-widgets/search", reason }]);
  expect(filesBelow(moved)).toEqual(before);
});

it("removes nothing outside the export or in .git, whatever its record names", async () => {
  const { at, ...world } = await mirrored();
  await world.export();
  const paths = ["../outside", ".git/config", "CNAME"];
  for (const path of paths) {
    put(at(path));
    appendFileSync(at(".forge-sync-export"), `\n${crc32("mine")} ${path}`);
  }
  await world.export();
  expect(paths.filter((path) => existsSync(at(path)))).toEqual(paths);
});
