import { renameSync } from "node:fs";
import { addSampleContent, DAY, HOUR, people } from "@x/test-forge";
import { list } from "@x/briefing";
import { expect, it } from "vitest";
import { attribute, elements, linkTo, textOf, withClass } from "./dom.js";
import { mainText, setUp, titles } from "./setup.js";

it("takes each filter and sort of `list` from the address, and keeps it in the form", async () => {
  const { project, clock, storage, sync, start, open } = await setUp();
  const sample = addSampleContent(project);
  project.setDraft(sample.bot, true);
  project.assign(sample.mention, people.reviewer);
  project.setMilestone(sample.stale, project.addMilestone("2.5"));
  await sync();
  const reader = await start();
  const unfiltered = titles(await reader.page("list"));
  for (const [query, options = Object.fromEntries(new URLSearchParams(query))] of [
    ["state=merged"],
    ["kind=issue"],
    [`author=${people.newcomer}`],
    [`assignee=${people.reviewer}`],
    ["reviewer=@me"],
    [`involves=${people.reviewer}`],
    ["review=approved"],
    ["milestone=2.5"],
    ["since=2d"],
    ["sort=comments"],
    ["label=bug", { labels: ["bug"] }],
    ["no-label=bug", { withoutLabels: ["bug"] }],
    ["draft=yes", { draft: true }],
    ["draft=no", { draft: false }],
  ]) {
    const html = await reader.page(`list?${query}`);
    const expected = list([open()], { ...storage, nowMs: clock.now(), ...options }).items.map(
      ({ title }) => title,
    );
    expect(titles(html), query).toEqual(expected);
    expect([[], unfiltered], query).not.toContainEqual(expected);
    const [name, value] = query.split("=");
    const field = elements(html).find((each) => attribute(each, "name") === name);
    const chosen = elements(field).find((option) => attribute(option, "selected") !== undefined);
    expect(attribute(chosen ?? field, "value")).toBe(value);
  }
});

it("pages through a list without losing its filter", async () => {
  const { project, sync, start } = await setUp();
  for (let at = 1; at <= 53; at++) project.openIssue({ title: `Issue ${at}`, labels: at > 1 ? ["bug"] : [] });
  await sync();
  const reader = await start();
  const first = await reader.page("list?label=bug");
  expect(mainText(first)).toMatch(/52 items.*Page 1 of 2/);
  expect(titles(await reader.page(linkTo(first, "Next")))).toEqual(["Issue 3", "Issue 2"]);
  expect(titles(await reader.page(linkTo(await reader.page("list?page=9"), "Go to the first")))).toHaveLength(
    50,
  );
});

it("shows a search's snippet, and leads to the comment that matched", async () => {
  const { project, sync, start, pathOf } = await setUp();
  const issue = project.openIssue();
  for (const body of ["Before", "A <b>quokka</b> was here", "After"]) project.comment(issue, body);
  await sync();
  const reader = await start();
  const html = await reader.page("search?q=quokka");
  expect(elements(html, "mark").map(textOf)).toEqual(["quokka"]);
  expect(textOf(withClass(html, "snippet")[0])).toContain("A <b>quokka</b> was here");
  const [path, anchor] = linkTo(html, "A new issue").split("#");
  const target = elements(await reader.page(path)).find((each) => attribute(each, "id") === anchor);
  expect(textOf(target)).toContain("quokka");
  expect((await reader.get("search?q=%231")).url).toBe(reader.url + pathOf(issue));
});

it("says what to do when there is nothing to show", async () => {
  const { project, sync, start } = await setUp();
  project.openIssue();
  await sync({ closed: false });
  const reader = await start();
  for (const [path, status, words] of [
    ["search", 200, "a phrase"],
    ["search?q=quokka", 200, /closed before the first sync are not mirrored.*Nothing matches/],
    ["list?author=nobody", 200, "fewer filters"],
    ["list?state=ajar", 400, /"state:" called "ajar".*open, closed/],
    ["list?since=whenever", 400, "whenever"],
    ["list?mirror=other", 404, "no such project"],
    ["nothing", 404, "Back to the briefing"],
  ]) {
    const response = await reader.get(path);
    expect(response.status, path).toBe(status);
    expect(mainText(await response.text())).toMatch(words);
  }
});

it("follows a sync while it runs, and says how fresh the mirror is", async () => {
  const { forge, project, clock, sync, start, pathOf } = await setUp();
  const old = project.openIssue({ title: "Old" });
  await sync();
  const reader = await start();
  clock.advance(3 * DAY + HOUR);
  expect(textOf(await reader.page("list"))).toContain("synced 3d ago");
  expect(titles(await reader.page("search?q=quokka"))).toEqual([]);

  project.openIssue({ title: "New" });
  project.comment(old, "A quokka");
  let during;
  forge.beforeRequest = ({ url }) => void (url.includes("comments") && (during ??= reader.page("list")));
  await sync();
  expect(mainText(await during)).toContain("acme/widgets: partial");
  const after = await reader.page("list");
  expect(titles(after)).toEqual(["New", "Old"]);
  expect(textOf(after)).toMatch(/complete, synced \dm ago/);
  expect(titles(await reader.page("search?q=quokka"))).toEqual(["Old"]);
  expect(textOf(await reader.page(pathOf(old)))).toMatch(/A quokka.*Synced 5 Mar 2026/);
});

it("serves several mirrors, takes up a new one, and names one that cannot be read", async () => {
  const [widgets, tools] = [await setUp(), await setUp("gitlab", "acme/tools")];
  for (const { project, sync } of [widgets, tools]) {
    project.openIssue({ title: project.path });
    await sync();
  }
  const mirrors = [widgets.open()];
  const reader = await widgets.start([...mirrors], { discover: async () => ({ mirrors, unreadable: [] }) });
  expect(titles(await reader.page("list"))).toEqual(["acme/widgets"]);
  mirrors.push(tools.open());
  expect(titles(await reader.page("list")).sort()).toEqual(["acme/tools", "acme/widgets"]);
  expect(titles(await reader.page("list?mirror=acme-widgets"))).toEqual(["acme/widgets"]);
  renameSync(widgets.dir, `${widgets.dir}-moved`);
  for (const path of ["", "list"]) expect(await reader.page(path)).toContain(widgets.dir);
  expect(titles(await reader.page("list"))).toEqual(["acme/tools"]);
});
