import { execFileSync } from "node:child_process";
import { diff, diffMarkdown, diffText, show } from "@x/briefing";
import { describe, expect, it } from "vitest";
import { attribute, elements, textOf, withClass } from "./dom.js";
import { codeOf, PATH, viewsOf, withThreads } from "./review.js";
import { FORGES, PNG } from "./setup.js";

const NEW_LINE = "const value4 = limit(40);";
const inARow = (lines) => new RegExp(lines.map((line) => line.replace(/[()]/g, "\\$&")).join("[\\s┆>+-]*"));

describe.each(FORGES)("on %s", (provider) => {
  // GitLab's fence counts its own lines, upwards from the thread's last.
  const suggestion = `Try:\r\n\`\`\`suggestion${provider === "gitlab" ? ":-4+0" : ""}\r\n${NEW_LINE}\r\n\`\`\`\r\nThanks.`;

  it("shows a thread's range, and a suggestion as the lines that go and come, in every view", async () => {
    const world = await withThreads(provider, [{ body: suggestion, first: 4, last: 8 }]);
    expect(show(world.open(), world.reference).conversation.find(({ thread }) => thread)).toMatchObject({
      thread: { start_line: 4, line: 8 },
      suggestions: [{ start_line: 4, line: 8, removed: codeOf(4, 8), added: [NEW_LINE] }],
    });
    for (const [view, text] of Object.entries(await viewsOf(world, world.ref))) {
      expect(text, view).toContain(`${PATH}:4-8`);
      expect(text, view).toMatch(/Try:[^]*Suggested change to lines 4 to 8[^]*Thanks\./);
      expect(text, view).toMatch(inARow([...codeOf(4, 8), NEW_LINE]));
    }

    const page = await (await world.start()).page(`${world.pathOf(world.ref)}-files`);
    const [figure] = withClass(page, "suggestion");
    expect(elements(figure, "del").map(textOf)).toEqual(codeOf(4, 8));
    expect(elements(figure, "ins").map(textOf)).toEqual([NEW_LINE]);
    expect(
      withClass(page, "in-range")
        .map((line) => attribute(line, "data-new"))
        .join(),
    ).toBe("4,5,6,7,8");
    expect(withClass(page, "hljs-keyword").map(textOf)).toContain("const");
  });

  it("puts threads on a whole file, a binary file and outdated code with their files", async () => {
    const world = await withThreads(provider, [
      { body: "Too large.", path: "logo.png" },
      { body: "Outdated.", first: 13, last: 14, isOutdated: true },
      { body: "Rename it." },
      { body: "Unchanged now.", path: "gone.js", first: 1, last: 2 },
    ]);
    const files = diff(world.open(), world.reference);
    const page = await (await world.start()).page(`${world.pathOf(world.ref)}-files`);
    expect(withClass(page, "file").map((file) => withClass(file, "thread").length)).toEqual([2, 1]);
    const after = /Outdated\.[^]*logo\.png[^]*Too large\.[^]*does not show[^]*Unchanged now\./;
    for (const text of [textOf(page), diffMarkdown(files, { patches: true })]) {
      expect(text).toMatch(/whole file[^]*Rename it\.[^]*value1 = /);
      expect(text).toMatch(after);
    }
    expect(diffText(files)).toMatch(after);
    const counts = execFileSync("git", ["apply", "--numstat"], {
      cwd: world.scratch,
      input: diffText(files),
    });
    expect(String(counts)).toBe(`12\t0\t${PATH}\n`);
    expect(diffText(files)).toMatch(/^# +│ Rename it\.$/m);
  });

  it("keeps a deleted comment's own code, suggestion and upload when the diff has changed", async () => {
    const link = "https://files.example/shot.png";
    const world = await withThreads(provider, [{ body: `${suggestion} ![](${link})`, first: 4, last: 8 }]);
    world.project.deleteComment(world.ref, world.ids[0]);
    world.project.push(world.ref);
    await world.sync();
    world.attach([link, "image/png", PNG]);
    const { assistant, ...views } = await viewsOf(world, world.ref, { everything: true });
    for (const [view, text] of Object.entries(views)) {
      expect(text, view).toContain(`${PATH}:4-8`);
      expect(text, view).toMatch(inARow([...codeOf(4, 8), NEW_LINE]));
    }
    expect(views.terminal).toContain(`Saved copy of shot.png:\n  ${world.dir}/attachments/`);
    expect(views.notes).toMatch(/\]\(\.\.\/attachments\/[\da-f]{64}\)/);
    expect(views.notes).not.toContain(world.dir);

    const { site, notes } = await viewsOf(world, world.ref);
    expect(assistant + site + notes).not.toMatch(/value4|shot\.png/);
  });
});

it("gives a comment that an earlier version kept no code, rather than that of today's diff", async () => {
  const world = await withThreads("gitlab", [{ body: "Why?", first: 4, last: 8 }]);
  world.project.deleteComment(world.ref, world.ids[0]);
  await world.sync();
  world.edit(`.forge-sync/earlier/${world.ref.dir}.json`, ([text]) => {
    text.thread = { id: text.thread.id, path: PATH, line: 8 };
  });
  const { thread } = show(world.open(), "!1", { earlier: true }).conversation.find(({ deleted }) => deleted);
  expect(thread).toEqual({ id: thread.id, path: PATH, line: 8, resolved: null, deleted: true });
});

it("marks the changed words of a diff, and keeps its code text", async () => {
  const world = await withThreads("github", []);
  const lines = ['const a = "<img src=x>" + old; // &amp;', 'const a = "<img src=x>" + now; // &amp;'];
  const patch = `@@ -1 +1 @@\n-${lines[0]}\n+${lines[1]}`;
  world.replace(`${world.ref.dir}/files.json`, [{ filename: PATH, status: "modified", patch }]);
  const [file] = withClass(await (await world.start()).page(`${world.pathOf(world.ref)}-files`), "file");
  expect(withClass(file, "changed").map(textOf)).toEqual(["old", "now"]);
  expect([...elements(file, "del"), ...elements(file, "ins")].map(textOf)).toEqual(lines);
  expect(withClass(file, "hljs-string").map(textOf)).toEqual(['"<img src=x>"', '"<img src=x>"']);
  expect(diffText(diff(world.open(), "!1"), { color: true })).toContain("\u001b[7mnow\u001b[27m");
});
