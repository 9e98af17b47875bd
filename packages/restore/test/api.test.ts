// One suite for a mirror of every forge and a target on every forge.
import { people, seededRng } from "@x/test-forge";
import { describe, expect, it, vi } from "vitest";
import { ATTACH, PROVIDERS, setUp } from "./setup.js";

vi.setConfig({ testTimeout: 120_000 });

const { newcomer, reviewer, contributor, maintainer } = people;
const LINES = Array.from({ length: 30 }, (_, at) => `line ${at + 1}\n`);
const withLine = (number, text) => LINES.with(number - 1, text).join("");
const issue = (number) => ({ kind: "issue", number });

describe.each(PROVIDERS.flatMap((from) => PROVIDERS.map((to) => [from, to])))("from %s to %s", (from, to) => {
  it("restores a whole project, and makes nothing anew when it runs again", async () => {
    const { project, tick, sync, restore, check, copy, server, contentOf, textsOf, writes } = await setUp(
      from,
      to,
    );
    const { code } = project;
    const main = code.add("main", {
      f: LINES.join(""),
      ".gitlab-ci.yml": "",
      big: code.lfsPointer("Large."),
      ".gitattributes": "big filter=lfs\n",
    });
    project.wiki.add("main", { "Home.md": "Welcome.\n" });
    if (to === "github") {
      copy.wiki.add("master", { "Home.md": "A first page.\n" });
      copy.wiki.git(["symbolic-ref", "HEAD", "refs/heads/master"]);
    }
    code.setRef("refs/tags/v1", main);
    project.addReleaseFile(
      project.addRelease("v1", { body: "The first." }),
      "the widgets.txt",
      "The content.",
    );
    const first = project.openIssue({
      title: "The cache grows",
      body: "Without end.",
      labels: ["a, b", "bug"],
      by: newcomer,
    });
    project.labels.push("a, b");
    project.setMilestone(first, project.addMilestone("1.0", { closed: true }));
    project.comment(first, `Look: ![shot](${ATTACH[from]?.(project, first) ?? "none"})`);
    project.close(first);
    project.lock(first);
    project.delete(project.openIssue({ title: "Spam" }));
    const [merged, open] = ["two\n", "three\n"].map((text) =>
      project.openReviewOf(code.commit(main, { f: withLine(2, text) })),
    );
    const thread = project.reviewComment(open, "Why three?", { path: "f", line: 2 });
    tick();
    project.reviewComment(open, "Because.", { replyTo: thread, by: contributor });
    tick();
    project.reviewComment(open, "Unchanged.", { path: "f", line: 4 });
    tick();
    project.reviewComment(open, "Removed.", { path: "f", line: 2, isOld: true });
    tick();
    project.approve(open);
    project.reviewComment(merged, "Long ago.", { path: "f", line: 2 });
    project.merge(merged);
    const sigil = from === "gitlab" ? "!" : "#";
    const last = project.openIssue({
      body: `See ${sigil}${open.number}, ${sigil}${merged.number} and ${project.webUrl}/issues/1.`,
    });
    await sync({ lfs: true });

    const { check: result, refused } = await restore();
    expect([refused, result.problems, server.effects]).toEqual([[], [], []]);
    expect(contentOf(issue(1))).toMatchObject({
      title: "The cache grows",
      body: expect.stringMatching(
        new RegExp(`^> \`${newcomer}\` opened this issue on 2026-03-02 09:00 UTC.*Without end\\.$`, "s"),
      ),
      labels: expect.arrayContaining(["bug", to === "gitlab" ? "a; b" : "a, b"]),
      milestone: { title: "1.0", closed: true },
      locked: true,
    });
    expect([1, 2].map((number) => copy.get(issue(number)).state)).toEqual(["closed", "closed"]);
    expect(contentOf(issue(2)).title).toBe("Placeholder");

    const [review] = copy.openItems("review");
    expect(
      textsOf(review).map(({ body, line, isOld }) => [
        body.replace(/.*\n/s, ""),
        line && (isOld ? -line : line),
      ]),
    ).toEqual([
      ["Why three?", 2],
      ["Because.", 2],
      ["Unchanged.", 4],
      ["Removed.", -2],
      [expect.stringContaining(`\`${reviewer}\` approved these changes`), undefined],
    ]);
    expect(
      new Set(
        textsOf(review)
          .slice(0, 2)
          .map(({ threadId }) => threadId),
      ).size,
    ).toBe(to === "forgejo" ? 2 : 1);
    const wasMerged = copy.items().find((ref) => contentOf(ref).labels.includes("merged"));
    expect(contentOf(wasMerged).body).toContain(
      `compare/${main}...${code.git(["rev-parse", project.reviewRef(merged)])}`,
    );
    expect(textsOf(wasMerged)).toMatchObject([{ body: expect.stringMatching(/On `f`, line 2.*Long ago/s) }]);
    const nameOf = ({ kind, number }) => `${kind === "review" && to === "gitlab" ? "!" : "#"}${number}`;
    expect(contentOf(issue(last.number)).body).toContain(
      `See ${nameOf(review)}, ${nameOf(wasMerged)} and [#1](${copy.webUrl}/`,
    );
    if ((from === "gitlab") === (to === "gitlab"))
      expect([wasMerged.number, review.number]).toEqual([merged.number, open.number]);

    expect(copy.code.git(["rev-parse", "HEAD", "v1"])).toBe(`${main}\n${main}`);
    expect([...copy.code.lfs.values()]).toEqual(["Large."]);
    expect(copy.wiki.git(["show", "HEAD:Home.md"])).toBe("Welcome.");
    const files = [
      ...copy.releases.flatMap((each) => each.files.map(({ content }) => content)),
      ...(to === "gitlab" ? copy.uploads.values() : []),
    ];
    expect(files.map(String).filter(Boolean).sort()).toEqual([
      ...(ATTACH[from] ? ["A picture."] : []),
      "The content.",
    ]);
    if (ATTACH[from]) expect(textsOf(issue(1))[0].body).toMatch(/!\[shot\]\((?!.*invalid)\S+\)$/);

    server.log.clear();
    tick();
    expect(await restore()).toMatchObject({ writes: 0, check: { problems: [] } });
    expect(await check()).toMatchObject({ route: "api", problems: [] });
    expect(writes()).toEqual([]);
  });

  it("loses no text and no author of a project without code, in at most 1.2 writes for each", async () => {
    const { project, sync, restore, copy, allTexts, server } = await setUp(from, to);
    project.seed({ issues: 4, reviews: 3, closed: 6 });
    const rng = seededRng(7);
    for (let made = 0; made < 60; made++) project.randomChange(rng);
    for (const ref of project.items())
      for (let made = 0; made < 6; made++) project.comment(ref, `Remark ${made} on ${ref.dir}.`);
    await sync({ code: false });
    const { check, writes } = await restore();
    expect([check.problems, server.effects]).toEqual([[], []]);
    const lettersOf = (text) => text.replace(/https?:\S+|[^a-z]/gi, "");
    const restored = allTexts().map(lettersOf);
    const written = project.items().flatMap((ref) => {
      const { body, author, entries } = project.read(project.get(ref));
      return [{ body, by: author }, ...entries].filter((each) => each.body);
    });
    const lost = written.filter(
      ({ body, by }) =>
        !restored.some((text) => text.startsWith(lettersOf(by)) && text.endsWith(lettersOf(body))),
    );
    expect(lost).toEqual([]);
    expect(writes / check.texts).toBeLessThanOrEqual(1.2);
    // The real code can still be pushed, without force.
    expect(
      copy.code
        .git(["for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags"])
        .split("\n")
        .filter((name) => !name.startsWith("restored-")),
    ).toEqual([]);
  });
});

describe.each(PROVIDERS)("a target on %s", (to) => {
  it("gets no text that mentions anybody, links back or runs as a command, and code stays as it is", async () => {
    const { project, sync, restore, copy, server, allTexts } = await setUp("github", to);
    const elsewhere = new URL("/other/project/issues/5", copy.webUrl).href;
    const code = "```\n@Override other/project#5\n/close\n```";
    const text = `@${maintainer}, see other/project#5 and ${elsewhere}\n/close\n\n${code}`;
    const item = project.openIssue({
      title: `@${maintainer} other/project#5`,
      body: text,
      assignees: [maintainer],
    });
    for (const body of [text, "/close", "Now\r\n\r/close\r\n"]) project.comment(item, body);
    project.addRelease("v1", { body: text });
    const main = project.code.add("main", { CODEOWNERS: `* @${maintainer}\n` });
    project.requestReview(
      project.openReviewOf(project.code.commit(main, { f: "new\n" }), { body: text }),
      maintainer,
    );
    await sync();
    expect((await restore()).check.problems).toEqual([]);
    expect(server.effects).toEqual([]);
    expect(allTexts().filter((each) => each.endsWith(code))).toHaveLength(3);
    expect(
      copy
        .items()
        .map((ref) => copy.read(copy.get(ref)))
        .flatMap(({ assignees, reviewers }) => [...assignees, ...reviewers]),
    ).toEqual([]);
  });

  it("gets a discussion as an issue with a label", async () => {
    const { project, sync, restore, contentOf, textsOf } = await setUp("github", to);
    project.discussions.comment(project.discussions.open({ title: "How?" }), "Like this.");
    await sync();
    await restore();
    expect(contentOf(issue(1))).toMatchObject({ title: "How?", labels: ["discussion"] });
    expect(textsOf(issue(1))).toMatchObject([{ body: expect.stringMatching(/Like this\.$/) }]);
  });

  it("gets a text that is too long in parts, and a title that is too long in its description", async () => {
    const { project, sync, restore, contentOf, textsOf, copy } = await setUp("github", to);
    const lines = Array.from({ length: 40_000 }, (_, at) => `${at} @ada wrote 😀 here, and so on`);
    const title = "Long ".repeat(60).trim();
    const item = project.openIssue({ title, body: ["```", ...lines, "```"].join("\n") });
    project.comment(item, "After it.");
    project.addRelease("v1", { body: lines.join("\n") });
    await sync();
    expect((await restore()).check.problems).toEqual([]);
    const parts = [contentOf(issue(1)), ...textsOf(issue(1))].map(({ body }) => body);
    expect(parts.pop()).toMatch(/After it\.$/);
    expect(parts.length).toBeGreaterThan(1);
    expect(parts[0]).toContain(title);
    expect(parts.flatMap((part) => /```\n(.*)\n```$/s.exec(part)[1].split("\n"))).toEqual(lines);
    expect(
      [
        ...copy.releases[0].files.map(({ content }) => content),
        ...(to === "gitlab" ? copy.uploads.values() : []),
      ].map(String),
    ).toContain(lines.join("\n"));
  });

  it("gets a comment outside the diff on its line only if it takes one there", async () => {
    const { project, sync, restore, copy, textsOf, writes } = await setUp("forgejo", to);
    const main = project.code.add("main", { f: LINES.join("") });
    project.reviewComment(
      project.openReviewOf(project.code.commit(main, { f: withLine(2, "new\n") })),
      "Far.",
      { path: "f", line: 25 },
    );
    await sync();
    expect((await restore()).check.problems).toEqual([]);
    const expected =
      to === "forgejo" ? { line: 25 } : { type: "comment", body: expect.stringContaining("On `f`, line 25") };
    expect(textsOf(copy.openItems("review")[0])).toMatchObject([expected]);
    expect(writes().filter(({ status }) => status >= 400)).toEqual([]);
  });

  it("keeps the numbers that it has given when the mirror changes between two runs", async () => {
    const { project, sync, restore, copy, contentOf, tick } = await setUp("gitlab", to);
    project.openIssue({ title: "First", body: "See !1." });
    project.openReview({ title: "Review" });
    await sync();
    await restore();
    project.openIssue({ title: "Second", body: "See !1." });
    project.comment(issue(1), "Later.");
    await sync();
    tick();
    expect((await restore()).check.problems).toEqual([]);
    const found = copy.items().map((ref) => `${ref.kind} ${ref.number} ${contentOf(ref).title}`);
    expect(found).toEqual([
      "issue 1 First",
      ...(to === "gitlab" ? ["review 1 Review", "issue 2 Second"] : ["review 2 Review", "issue 3 Second"]),
    ]);
  });
});

it("tells how far it has come in each phase", async () => {
  const { project, sync, restore } = await setUp("github", "forgejo");
  project.comment(project.openIssue(), "A remark.");
  project.openIssue();
  project.addRelease("v1");
  await sync();
  const told = [];
  await restore({
    onEvent: ({ type, phase, done, total }) => type === "progress" && told.push(`${phase} ${done}/${total}`),
  });
  expect(told).toEqual([
    "items 1/2",
    "items 2/2",
    "comments 1/1",
    "releases 1/1",
    "checking 1/2",
    "checking 2/2",
  ]);
});

it("stays within GitHub's limits, also across runs, and the plan says how long they take", async () => {
  const { project, sync, restore, plan, server, clock } = await setUp("forgejo", "github");
  const item = project.openIssue();
  for (let made = 0; made < 620; made++) project.comment(item, `Remark ${made}.`);
  await sync();
  const { leastMs, writes } = await plan();
  const [startedAt, stop] = [clock.now(), new AbortController()];
  await expect(
    restore({ signal: stop.signal, onEvent: ({ done }) => done === 470 && stop.abort() }),
  ).rejects.toThrow("aborted");
  expect((await restore()).check.problems).toEqual([]);
  expect(server.log.requests.filter(({ status }) => status === 403)).toEqual([]);
  expect(writes).toBeGreaterThan(620);
  expect(Math.abs(clock.now() - startedAt - leastMs)).toBeLessThan(120_000);
  expect(leastMs).toBeGreaterThan(3_600_000);
});
