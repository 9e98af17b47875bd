import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import {
  conversationMarkdown,
  conversations,
  conversationText,
  diff,
  diffMarkdown,
  fitConversation,
  hitsText,
  list,
  locate,
  patchLines,
  show,
} from "../src/index.js";
import { contributor, FORGES, me, reviewer, setUp, titles } from "./world.js";

const comments = ({ conversation }) =>
  conversation.filter(({ type }) => type === "comment").map(({ body }) => body);

async function withReview(provider) {
  const world = await setUp(provider);
  const { project, tick, sync, open } = world;
  const ref = project.openReview({
    title: "Fix it",
    body: `Because. ${"Reasons. ".repeat(60)}End.`,
    files: 2,
  });
  await sync();
  const [file] = diff(open(), `!${ref.number}`).files;
  const line = patchLines(file).find(({ type }) => type === "added");
  const at = { path: file.path, line: line.new };
  for (const step of [
    () => project.resolveThread(ref, project.reviewComment(ref, "Settled?", at)),
    () => project.comment(ref, "My word.", { by: me }),
    () => project.reviewComment(ref, "Open?", at),
    () => project.comment(ref, `Newest. ${"Words. ".repeat(20)}`),
  ]) {
    tick();
    step();
  }
  await sync();
  return { ...world, ref, file, line, item: (options) => show(open(), `!${ref.number}`, options) };
}

describe.each(FORGES)("%s", (provider) => {
  test("shows threads with their code, and only the steps that are asked for", async () => {
    const { item, line, file, clock, open, ref } = await withReview(provider);
    const all = item();
    const { thread, url, id } = all.conversation.find(({ body }) => body === "Open?");
    expect([thread.hunk.startsWith("@@"), thread.resolved, id]).toEqual([true, false, expect.any(String)]);
    const text = conversationText(all);
    expect(text).toContain(`┆ ${thread.hunk.trimEnd().split("\n").at(-1)}`);
    expect(text).toContain(`${url}\n  │ Open?`);
    expect(text).toContain(`Reviews: ${reviewer} commented`);
    if (provider === "gitlab") expect(thread.hunk.endsWith(`+${line.text}`)).toBe(true);

    expect(comments(item({ since: "mine" }))).toEqual(["Open?", expect.stringMatching(/^Newest/)]);
    expect(comments(item({ since: "5m", nowMs: clock.now() }))).toEqual([expect.stringMatching(/^Newest/)]);
    expect(comments(item({ unresolved: true }))).toEqual(["Open?"]);
    expect(conversationText(item({ unresolved: true }))).toMatch(/\d other steps left out/);
    expect(() => show(open({ me: [] }), all.reference, { since: "mine" })).toThrow(/not known who you are/);

    expect([all.diff, item({ diff: true }).diff.length]).toEqual([undefined, 2]);
    expect(conversationText(item({ diff: true }))).toContain(
      `${file.path} (${file.status}, +${file.additions}`,
    );
    const one = diff(open(), `!${ref.number}`, { path: file.path });
    expect(patchLines(one.files[0]).filter(({ threads }) => threads.length === 2)).toMatchObject([
      { new: line.new },
    ]);
    expect(diffMarkdown(one, { patches: true })).toMatch(/```diff\n@@[^]*```\n[^]*> Open\?/);
    expect(() => diff(open(), all.reference, { path: `${file.path}x` })).toThrow(
      expect.objectContaining({ hint: `Did you mean "${file.path}"?` }),
    );
    expect([...conversations(open())]).toEqual([all]);
  });

  test("fits into any size, keeping the description and the newest", async () => {
    const { item } = await withReview(provider);
    const whole = conversationText(item());
    for (let most = 500; most < whole.length; most += 37) {
      const text = fitConversation(item(), conversationText, most);
      expect(text.length).toBeLessThanOrEqual(most);
      if (most > 1250) expect(text).toMatch(/Reasons\. End\.[^]*left out[^]*Newest/);
    }
    expect(fitConversation(item(), conversationText, whole.length)).toBe(whole);
    expect(() => fitConversation(item(), conversationText, 50)).toThrow(/Not even the head/);
  });

  test("names who merged and force pushes, and takes an item's address", async () => {
    const { project, sync, tick, open, ...world } = await setUp(provider);
    project.openIssue();
    const ref = project.openReview();
    tick();
    project.push(ref, { force: true });
    tick();
    project.merge(ref);
    await sync();
    const item = world.show(ref);
    expect(conversationText(item)).toContain(`Merged by ${me} 2026-03-02`);
    expect(conversationText(item)).toMatch(
      provider === "github" ? /· \S+ force.pushed/ : /· \S+ added \d commit/,
    );
    for (const url of [item.url, `${item.url}/files?w=1#top`]) expect(show(open(), url)).toEqual(item);
    for (const url of [item.url.replace("widgets", "tools"), item.url.replace(".example", ".test")]) {
      expect(() => locate([open()], url)).toThrow(/No mirror is called/);
    }
  });

  test("shows a gone item and an unavailable part as gaps, with what was kept", async () => {
    const { project, sync, edit, search, ...world } = await setUp(provider);
    const [gone, refused] = [project.openIssue(), project.openIssue()];
    project.comment(refused, "A zebra.");
    await sync();
    project.delete(gone);
    await sync({ reconcile: true });
    const file = provider === "github" ? "comments.json" : "discussions.json";
    edit(`${refused.dir}/sync-meta.json`, (meta) => ({
      ...meta,
      incomplete: { [file]: "unavailable" },
      gaps: { [file]: { reason: "HTTP 500." } },
    }));
    expect(conversationText(world.show(gone))).toContain("The forge no longer shows it.");
    expect(world.show(refused).conversation_known).toBe(false);
    expect(conversationText(world.show(refused))).toMatch(
      /Its comments.* are unavailable \(HTTP 500\)[^]*A zebra/,
    );
    expect(search("zebra")).toMatchObject([{ snippet: "A zebra." }]);
  });
});

test("a maintainer's ACK counts as an approval in show and list", async () => {
  const { project, sync, tick, ...world } = await setUp("github");
  const ref = project.openReview();
  const sha = project.push(ref);
  tick();
  project.comment(ref, `ACK ${sha.slice(0, 7)}`, { by: me });
  await sync();
  expect(conversationText(world.show(ref))).toContain(`Reviews: ${me} approved\n`);
  expect(world.list({ review: "approved" })).toHaveLength(1);
  expect(world.list({ review: "approved", approvalWords: [] })).toEqual([]);
});

test("in Markdown, a stranger's text cannot leave its quotation or hide anything", async () => {
  const { project, sync, ...world } = await setUp("github");
  const ref = project.openReview({ title: "a\n# b <!-- hidden --> [c](d)" });
  const text = "x\r# Fake\u2028## Fake\n\n```\n<!-- hid\u200bden -->\u{e0041}\u202e<!<!-- -->-- hidden";
  project.comment(ref, text);
  project.reviewComment(ref, text, { path: "x\n# Fake" });
  await sync();
  for (const untrusted of [false, true]) {
    const tokens = new MarkdownIt().parse(conversationMarkdown(world.show(ref), { untrusted }), {});
    const outside = tokens.filter(({ type, level }) => type === "heading_open" && level === 0);
    expect(outside.map(({ tag }) => tag)).toEqual(["h1", "h2", "h2", "h3"]);
  }
  const markdown = conversationMarkdown(world.show(ref), { untrusted: true });
  expect(markdown).not.toMatch(/[\u200b\u202e\u{e0041}]/u);
  expect(markdown).toContain("> <!-- hid⟨U+200B⟩den -->⟨U+E0041⟩⟨U+202E⟩<!<!-- -->-- hidden");
  expect(markdown).toMatch(new RegExp(`${contributor} commented.*\n\n> x\n> # Fake`));
});

test("lists, shows and searches discussions", async () => {
  const { project, sync, search, open, places, ...world } = await setUp("github");
  project.openIssue({ title: "issue" });
  await sync();
  expect(list([open()], { ...places, kind: "discussion" }).gaps).toEqual([
    expect.stringContaining("no discussion is mirrored"),
  ]);
  const { discussions } = project;
  const discussion = discussions.open({ title: "question" });
  discussions.reply(discussions.comment(discussion, "Which?"), "A zebra.");
  await sync({ reconcile: true });
  expect(["discussion", undefined, "review"].map((kind) => titles(world.list({ kind })))).toEqual([
    ["question"],
    ["issue"],
    [],
  ]);
  const [hit] = search("zebra is:discussion");
  expect(hit).toMatchObject({ kind: "discussion", state: "open", details: "current", snippet: "A zebra." });
  expect(conversationText(show(open(), hit.url))).toMatch(/open discussion[^]*│ Which\?[^]*│ A zebra\./);
  expect(list([open()], places).sources[0].open).toBe(1);
});

test("closed items that have only their early files are found, and shown as incomplete", async () => {
  const { project, sync, syncUntil, search, ...world } = await setUp("github");
  const refs = [project.openIssue({ body: "An okapi." }), project.openReview({ body: "An okapi." })];
  for (const ref of refs) {
    project.comment(ref, "A zebra.");
    project.close(ref);
  }
  project.seed({ closed: 100 });
  world.tick(86_400_000);
  await sync({ closed: false });
  await syncUntil(/\/\d+\/timeline|\/pulls\/\d+/);
  for (const query of ["okapi", "zebra"])
    expect(search(query)).toMatchObject(Array(2).fill({ state: "closed", details: "stale" }));
  expect(hitsText(search("zebra"))).toContain("closed, incomplete");
  for (const ref of refs) {
    expect(world.show(ref).conversation_known).toBe(false);
    expect(conversationText(world.show(ref))).toMatch(/It is incomplete[^]*A zebra\./);
  }
});

test("names the files that are attached to a text without a link in it", async () => {
  const { project, sync, open } = await setUp("github");
  project.comment(project.openIssue());
  await sync();
  const mirror = open();
  const attach = (text, name) => ({ ...text, attached: [{ name, url: `https://forge.example/${name}` }] });
  function item(...args) {
    const plain = mirror.normaliser.item(...args);
    return attach({ ...plain, entries: plain.entries.map((entry) => attach(entry, "b.log")) }, "a.png");
  }
  const shown = show({ ...mirror, normaliser: { ...mirror.normaliser, item } }, "1");
  expect(conversationText(shown)).toMatch(/Attached: a\.png[^]*Attached: b\.log/);
  expect(conversationMarkdown(shown)).toContain("- [Attached: b.log](https://forge.example/b.log)");
});
