import { rmSync } from "node:fs";
import { join } from "node:path";
import { forget, show } from "@x/briefing";
import { DAY, people } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { attribute, elements, linkTo, textOf, withClass } from "./dom.js";
import { filesBelow, FORGES, mainText, PNG, setUp } from "./setup.js";

const isOpen = (details) => attribute(details, "open") !== undefined;

describe.each(FORGES)("on %s", (provider) => {
  it("shows comments in order with events between, each with an anchor and a link to the forge", async () => {
    const { project, clock, sync, start, pathOf } = await setUp(provider);
    const [other, issue] = [project.openIssue(), project.openIssue({ body: "See #1, **@somebody**." })];
    for (const change of [
      () => project.comment(issue, "First"),
      () => project.close(issue),
      () => project.comment(issue, "Last"),
    ]) {
      clock.advance(DAY);
      change();
    }
    await sync();
    const reader = await start();
    const html = await reader.page(pathOf(issue));
    expect(mainText(html)).toMatch(/See #1, @somebody\..*First.*sample-maintainer closed.*Last/);
    expect(new URL(linkTo(html, "#1"), reader.url).href).toBe(reader.url + pathOf(other));
    expect(linkTo(html, "@somebody")).toContain("involves=somebody");
    const comments = withClass(html, "comment");
    expect(new Set(comments.map((each) => attribute(each, "id"))).size).toBe(3);
    for (const comment of comments) {
      expect(attribute(withClass(comment, "when")[0], "href")).toBe(`#${attribute(comment, "id")}`);
      expect(attribute(withClass(comment, "origin")[0], "href")).toContain(project.webUrl);
    }
  });

  it("shows a review's verdicts, checks, commits and threads, and its diff with the threads in place", async () => {
    const { project, sync, open, start, pathOf } = await setUp(provider);
    const review = project.openReview({ commits: 2 });
    await sync();
    const line = Number(/\+(\d+)/.exec(show(open(), "!1", { diff: true }).diff[0].patch)[1]) + 3;
    project.startChecks(review, ["build"]);
    project.finishChecks(review, "failure");
    project.resolveThread(
      review,
      project.reviewComment(review, "Settled", { line: line + 1, by: people.maintainer }),
    );
    const question = project.reviewComment(review, "Why?", { line });
    project.reviewComment(review, "Because.", { replyTo: question, by: people.contributor });
    project.approve(review);
    await sync();
    const reader = await start();
    const html = await reader.page(pathOf(review));
    expect(textOf(elements(html, "aside")[0])).toMatch(/sample-reviewer ?approved.*Checks.*failed/);
    expect(mainText(html).match(/committed [\da-f]{7}/g)).toHaveLength(2);
    const threads = withClass(html, "thread");
    expect(threads.map(isOpen)).toEqual([false, true]);
    expect(textOf(threads[1])).toMatch(new RegExp(`js:${line} .*Why.*Because`));
    expect(withClass(threads[1], "patch")).toHaveLength(1);

    const files = withClass(await reader.page(`${pathOf(review)}-files`), "file");
    expect(files).toHaveLength(2);
    const parts = files[0].childNodes.filter(({ tagName }) => tagName);
    const before = parts[parts.findIndex((part) => textOf(part).includes("Why?")) - 1];
    expect(attribute(before.childNodes.at(-1), "data-new")).toBe(String(line));
  });

  it("folds edited and deleted texts, never exports them, and keeps none once they are forgotten", async () => {
    const world = await setUp(provider);
    const { project, sync, storage } = world;
    const issue = project.openIssue({ body: "withdrawn description" });
    const [edited, deleted] = ["withdrawn wording", "withdrawn comment"].map((body) =>
      project.comment(issue, body),
    );
    await sync();
    await world.export();
    project.editBody(issue, "A description");
    project.editComment(issue, edited, "Better words");
    project.deleteComment(issue, deleted);
    await sync();
    const reader = await world.start();
    const folds = withClass(await reader.page(world.pathOf(issue)), "earlier");
    expect(folds.map((fold) => /withdrawn \w+/.exec(textOf(fold))[0])).toEqual([
      "withdrawn description",
      "withdrawn wording",
      "withdrawn comment",
    ]);
    expect(folds.some(isOpen)).toBe(false);
    expect(mainText(await reader.page("search?q=withdrawn"))).toContain("Nothing matches");
    expect(mainText(await reader.page("search?q=withdrawn&earlier=yes"))).toContain("Earlier text");

    for (const format of ["html", "markdown"]) {
      await world.export({ format });
      const exported = JSON.stringify(filesBelow(world.out));
      expect(exported).toContain("Better words");
      expect(exported).not.toMatch(/withdrawn|Earlier texts/);
    }

    await forget(world.open(), ["#1"], storage);
    for (const path of [world.pathOf(issue), "search?q=wording&earlier=yes", ""]) {
      expect(await reader.page(path)).not.toContain("withdrawn");
    }
    expect(JSON.stringify(filesBelow(world.scratch))).not.toContain("withdrawn");
  });

  it("exports none of the titles that an item has had before", async () => {
    const world = await setUp(provider);
    const issue = world.project.openIssue({ title: "withdrawn first" });
    for (const title of ["withdrawn second", "The last"]) {
      await world.sync();
      world.project.retitle(issue, title);
    }
    await world.sync();
    for (const format of ["html", "markdown"]) {
      await world.export({ format });
      const exported = JSON.stringify(filesBelow(world.out));
      expect(exported).not.toContain("withdrawn");
      expect(exported.match(/changed the title/g)).toHaveLength(2);
    }
  });

  it("keeps a pasted address within the reader, though the forge is reached by another name", async () => {
    const { project, sync, open, start, pathOf } = await setUp(provider);
    const other = project.openIssue();
    await sync();
    const issue = project.openIssue({ body: show(open(), "#1").url });
    await sync();
    const reader = await start();
    const link = linkTo(await reader.page(pathOf(issue)), "#1");
    expect(new URL(link, reader.url).href).toBe(reader.url + pathOf(other));
  });

  it("shows a gone item and a gap as what they are", async () => {
    const { project, clock, dir, sync, start, pathOf } = await setUp(provider);
    const [gone, damaged] = [project.openIssue({ body: "Kept" }), project.openIssue(), project.openIssue()];
    await sync();
    project.delete(gone);
    clock.advance(8 * DAY);
    await sync();
    rmSync(join(dir, damaged.dir, provider === "gitlab" ? "discussions.json" : "comments.json"));
    const reader = await start();
    const html = await reader.page(pathOf(gone));
    expect(textOf(withClass(html, "state")[0])).toBe("deleted");
    expect(mainText(html)).toMatch(/no longer shows it.*Kept/);
    expect(textOf(withClass(await reader.page(pathOf(damaged)), "notice")[0])).toContain("not mirrored");
  });
});

it("shows a discussion with its replies, and lists it", async () => {
  const { project, sync, start, pathOf } = await setUp();
  const { discussions } = project;
  const discussion = discussions.open({ title: "How?" });
  discussions.reply(discussions.comment(discussion, "Like this."), "Thanks.");
  await sync();
  const reader = await start();
  const html = await reader.page(pathOf(discussion));
  expect(mainText(html)).toContain("opened this discussion");
  expect(textOf(withClass(html, "thread")[0])).toMatch(/Like this\..*Thanks\./);
  expect(await reader.page(linkTo(html, "Discussions"))).toContain("How?");
});

it("keeps a link to a mirrored item within the reader, whichever kind its number is of", async () => {
  const { project, sync, start, pathOf } = await setUp();
  const review = project.openReview();
  const issue = project.openIssue({ body: `${project.webUrl}/issues/1#issuecomment-5 and #99` });
  await sync();
  const reader = await start();
  const html = await reader.page(pathOf(issue));
  expect(new URL(linkTo(html, "#1 (comment)"), reader.url).href).toBe(
    `${reader.url}${pathOf(review)}#issuecomment-5`,
  );
  expect((await reader.get("acme-widgets/issues/1")).url).toBe(reader.url + pathOf(review));
  expect(linkTo(html, "#99")).toBe(`${project.webUrl}/issues/99`);
  const missing = await reader.get("acme-widgets/issues/99");
  expect(missing.status).toBe(404);
  expect(mainText(await missing.text())).toMatch(/#99 is not in the mirror.*newer than the last sync/);
});

it("shows the files that are attached to a text without a link, and a saved picture inline", async () => {
  const { project, sync, open, attach, start, pathOf } = await setUp();
  const issue = project.openIssue();
  await sync();
  const attached = ["a.png", "b.zip"].map((name) => ({ name, url: `https://files.example/${name}` }));
  attach([attached[0].url, "image/png", PNG]);
  const { normaliser, ...mirror } = open();
  const item = (...args) => ({ ...normaliser.item(...args), attached });
  const html = await (await start([{ ...mirror, normaliser: { ...normaliser, item } }])).page(pathOf(issue));
  expect(elements(html, "img").map((image) => attribute(image, "alt"))).toEqual(["a.png"]);
  expect(linkTo(html, "b.zip")).toBe(attached[1].url);
});

it("sets the link of a cross-reference apart from the words before it", async () => {
  const { project, sync, start, pathOf } = await setUp("forgejo");
  const [issue, other] = [project.openIssue(), project.openIssue()];
  project.crossReference(issue, other);
  await sync();
  expect(await (await start()).page(pathOf(issue))).toMatch(/mentioned it in <a [^>]*>#2</);
});

it("shows a synced file once, under its own name, though its address has none", async () => {
  const { project, sync, start, pathOf } = await setUp("forgejo");
  const issue = project.openIssue();
  const [picture, log] = ["a.png", "träce.log", "unlinked.zip"].map(
    (name) => new URL(project.attach(issue, name, name)).pathname,
  );
  project.editBody(issue, `![Linked](${picture}) [the log](${log})`);
  await sync({ attachments: true });
  const html = await (await start()).page(pathOf(issue));
  expect(elements(html, "img").map((image) => attribute(image, "alt"))).toEqual(["Linked"]);
  expect(elements(html, "a").flatMap((link) => attribute(link, "download") ?? [])).toEqual([
    "träce.log",
    "unlinked.zip",
  ]);
});
