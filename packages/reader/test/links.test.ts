import { show } from "@x/briefing";
import { describe, expect, it } from "vitest";
import { exportMirrors } from "../src/index.js";
import { ForgeAddresses } from "../src/pages/forge-address.js";
import { attribute, elements, textOf, withClass } from "./dom.js";
import { filesBelow, FORGES, normaliserOf, PNG, setUp } from "./setup.js";

const SECRET = "0123456789abcdef".repeat(2);
const UUID = "01234567-89ab-cdef-0123-456789abcdef";
const SHA = "abcdef0".padEnd(40, "1");

/** Each gives a function that reads a page by its path from the top of the site. */
const FORMS = {
  served: async (world, mirrors) => (await world.start(mirrors)).page,
  async exported({ out }, mirrors) {
    await exportMirrors(mirrors, out);
    const files = filesBelow(out);
    return (path) => files[`${path}.html`];
  },
};

/** The links in the texts of a page, as [words, address]. Those within the site are given from its top. */
function linksIn(html, path) {
  return withClass(html, "text")
    .flatMap((text) => elements(text, "a"))
    .map((link) => {
      const { href } = new URL(attribute(link, "href"), `site://top/${path}`);
      return [textOf(link), href.replace(/^site:.*?\/(?=(localhost-)?acme-)/, "").replace(".html", "")];
    });
}

const idsIn = (html) => elements(html).flatMap((element) => attribute(element, "id") ?? []);

describe.each(Object.keys(FORMS))("%s", (form) => {
  it.each(FORGES)("leads each link of a text on %s to the right place", async (provider) => {
    const world = await setUp(provider);
    const { project, pathOf } = world;
    const issue = project.openIssue({ body: "## Don't panic" });
    const review = project.openReview();
    const comment = project.comment(issue, "A comment");
    const remark = project.reviewComment(review, "A remark");
    const web = project.webUrl;
    const { origin } = new URL(web);
    const { issues, reviews, sigil, files, note, code } = {
      github: {
        issues: "issues",
        reviews: "pull",
        sigil: "#",
        files: "files",
        note: "issuecomment-",
        code: "discussion_r",
      },
      gitlab: {
        issues: "-/issues",
        reviews: "-/merge_requests",
        sigil: "!",
        files: "diffs",
        note: "note_",
        code: "note_",
      },
      forgejo: {
        issues: "issues",
        reviews: "pulls",
        sigil: "#",
        files: "files",
        note: "issuecomment-",
        code: "issuecomment-",
      },
    }[provider];
    const [issueUrl, reviewUrl] = [`${web}/${issues}/1`, `${web}/${reviews}/${review.number}`];
    const name = sigil + review.number;
    const toComment = ["#1 (comment)", `${pathOf(issue)}#${note}${comment}`];
    const toRemark = [`${name} (comment)`, `${pathOf(review)}#${code}${remark}`];
    const toHeading = `${pathOf(issue)}#user-content-dontpanic`;
    const unchanged = (url) => [url, [url, url]];
    const own = {
      github: [
        [`${reviewUrl}/files#r${remark}`, toRemark],
        [`${reviewUrl}/commits/${SHA}#r${remark}`, toRemark],
        [`${issueUrl}#issue-77`, ["#1", `${pathOf(issue)}#description`]],
        [`${issueUrl}#event-77`, ["#1", `${issueUrl}#event-77`]],
        ["GH-1 !1 a#1 src/a/b.c#1", ["GH-1", pathOf(issue)]],
      ],
      gitlab: [
        [`[log](/uploads/${SECRET}/a.log)`, ["log", `${web}/uploads/${SECRET}/a.log`]],
        [`![](uploads/${SECRET}/a.png)`, ["Image", `${web}/uploads/${SECRET}/a.png`]],
        [`[x](/-/project/7/uploads/${SECRET}/a)`, ["x", `${origin}/-/project/7/uploads/${SECRET}/a`]],
        ["[x](docs/a.md)", ["x", `${web}/-/blob/HEAD/docs/a.md`]],
        ["a/b/c!5", ["a/b/c!5", `${origin}/a/b/c/-/merge_requests/5`]],
        ["issue#1 widgets#1", ["widgets#1", pathOf(issue)]],
        [`${web}/-/work_items/1`, ["#1", pathOf(issue)]],
      ],
      forgejo: [
        [`[log](attachments/${UUID})`, ["log", `${web}/attachments/${UUID}`]],
        ["[x](src/branch/main/a.md)", ["x", `${web}/src/branch/main/a.md`]],
        ["[x](issues/1)", ["x", pathOf(issue)]],
        ["!99", ["!99", `${web}/pulls/99`]],
      ],
    }[provider];
    const cases = [
      [`_Originally posted in ${issueUrl}#${note}${comment}_`, toComment],
      ...[..."_:*~.,;!?"].map((mark) => [`${issueUrl}#${note}${comment}${mark} so`, toComment]),
      [`**_${issueUrl}_**:`, ["#1", pathOf(issue)]],
      [`${reviewUrl}/${files}#${code}${remark}`, toRemark],
      [`${reviewUrl}/${files}`, [`${name} (files)`, `${pathOf(review)}-files`]],
      [`${reviewUrl}/${files}#diff-${SHA}R3`, [`${name} (files)`, `${reviewUrl}/${files}#diff-${SHA}R3`]],
      ...["dont-panic", "don-t-panic", "user-content-dont-panic"].map((slug) => [
        `[x](${issueUrl}#${slug})`,
        ["x", toHeading],
      ]),
      [`pre-#1/${name}`, ["#1", pathOf(issue)], [name, pathOf(review)]],
      ["Acme/Widgets#1", ["Acme/Widgets#1", pathOf(issue)]],
      ["#99", ["#99", `${web}/${issues}/99`]],
      [`${web}/${issues}/99#${note}5`, ["#99 (comment)", `${web}/${issues}/99#${note}5`]],
      ["other/repo#1", ["other/repo#1", `${origin}/other/repo/${issues}/1`]],
      [`${origin}/other/repo/${issues}/1`, ["other/repo#1", `${origin}/other/repo/${issues}/1`]],
      [`${web}/commit/${SHA}`, ["abcdef0", `${web}/commit/${SHA}`]],
      [`${origin}/other/repo/commit/${SHA}`, ["other/repo@abcdef0", `${origin}/other/repo/commit/${SHA}`]],
      ...[
        `${reviewUrl}/commits`,
        `${reviewUrl}.patch`,
        "https://elsewhere.example/acme/widgets/issues/1",
      ].map(unchanged),
    ];
    const all = [...cases, ...own];
    const linking = project.openIssue({ body: all.map(([text]) => text).join("\n\n") });
    await world.sync();
    const page = await FORMS[form](world, [world.open()]);
    const found = linksIn(await page(pathOf(linking)), pathOf(linking));
    expect(found).toEqual(all.flatMap(([, ...links]) => links));
    for (const href of new Set(found.map(([, each]) => each).filter((each) => !each.startsWith("https:")))) {
      const [path, id = "main"] = href.split("#");
      expect(idsIn(await page(path)), href).toContain(id);
    }
  });

  it("leads to a discussion's comment, and to another mirrored project on the same server only", async () => {
    const world = await setUp();
    const { project, pathOf } = world;
    const discussion = project.discussions.open({ title: "How?" });
    project.discussions.comment(discussion, "Like this.");
    await world.sync();
    const [near, far] = [await setUp("github", "acme/tools"), await setUp("gitlab", "acme/far")];
    for (const other of [near, far]) {
      other.project.openIssue();
      await other.sync();
    }
    // Each test forge listens on a port of its own, but these two stand for one server.
    near.edit("manifest.json", (manifest) => (manifest.api_url = world.open().manifest.api_url));
    const mirrors = [world.open(), near.open(), far.open()];
    const before = await (await FORMS[form](world, mirrors))(pathOf(discussion));
    const url = attribute(withClass(before, "origin").at(-1), "href");
    const issue = project.openIssue({ body: `_Posted in ${url}_ #1 acme/tools#1 acme/far#1` });
    await world.sync();
    const page = await FORMS[form](world, mirrors);
    const { hash, origin } = new URL(url);
    expect(linksIn(await page(pathOf(issue)), pathOf(issue))).toEqual([
      ["#1 (comment)", pathOf(discussion) + hash],
      ["#1", pathOf(discussion)],
      ["acme/tools#1", "acme-tools/issues/1"],
      ["acme/far#1", `${origin}/acme/far/issues/1`],
    ]);
    expect(idsIn(before)).toContain(hash.slice(1));
  });

  it.each(["github", "forgejo"])("has the anchor of a review without words on %s", async (provider) => {
    const world = await setUp(provider);
    const review = world.project.openReview();
    world.project.reviewComment(review, "A remark");
    await world.sync();
    const { url } = show(world.open(), "#1").conversation.find(({ type }) => type === "review");
    const html = await (await FORMS[form](world, [world.open()]))(world.pathOf(review));
    expect(idsIn(withClass(html, "thread")[0])).toContain(new URL(url).hash.slice(1));
    expect(idsIn(html)).toEqual([...new Set(idsIn(html))]);
  });

  it("keeps the headings and footnotes of each text apart from the others' and the page's", async () => {
    const world = await setUp();
    const text = (mark) =>
      `[up](#plan) [again](#plan-1) [odd](#%C3%BCber) [own](#Spot) A[^1]\n\n# Plan\n${mark}\n# Plan\n# Über\n# main\n# description\n# fn 1\n\n<a name="spot"></a>\n\n[^1]: ${mark}`;
    const issue = world.project.openIssue({ body: text("first") });
    world.project.comment(issue, text("second"));
    world.project.comment(issue, "[above](#plan)");
    await world.sync();
    const path = world.pathOf(issue);
    const html = await (await FORMS[form](world, [world.open()]))(path);
    expect(idsIn(html)).toEqual([...new Set(idsIn(html))]);
    const [first, second] = withClass(html, "text");
    for (const box of [first, second]) {
      const targets = elements(box, "a").map((link) => attribute(link, "href").slice(1));
      expect(new Set(targets).size).toBe(6);
      expect(idsIn(box)).toEqual(expect.arrayContaining(targets));
    }
    expect(linksIn(html, path).at(-1)).toEqual([
      "above",
      `${path}#${attribute(elements(first, "h3")[0], "id")}`,
    ]);
  });
});

it("gives an upload its project in a Markdown file, unless the export holds it", async () => {
  const world = await setUp("gitlab");
  const [saved, unsaved, inCode] = ["a.png", "b.log", "c.log"].map((name) => `/uploads/${SECRET}/${name}`);
  const issue = world.project.openIssue({
    body: `![a](${saved}) [b][] \`[c](${inCode})\`\n\n[b]: ${unsaved}`,
  });
  world.project.comment(issue, `[b](${unsaved}) [whole](https://x.example${unsaved})`);
  await world.sync();
  world.attach([saved, "image/png", PNG]);
  const web = world.project.webUrl;
  for (const everything of [false, true]) {
    await world.export({ format: "markdown", everything });
    const text = filesBelow(world.out)[`${world.pathOf(issue)}.md`];
    expect(text.match(/[^\s(]*\/uploads\/[\w/.]+/g)).toEqual([
      everything ? saved : web + saved,
      inCode,
      web + unsaved,
      web + unsaved,
      `https://x.example${unsaved}`,
    ]);
  }
});

it.each([
  ["gitlab", "https://x.example/git/a/b/c/-/issues/1", "https://x.example/git/d/e/-/issues/5", "git/a/b/c/-"],
  ["forgejo", "https://x.example/git/a/b/pulls/1", "https://x.example/git/d/e/issues/5", "git/a/b"],
  ["github", "https://x.example/orgs/a/discussions/1", "https://x.example/d/e/issues/5", "a/b"],
])("finds the server and the project on %s from %s", (provider, item, other, own) => {
  const manifest = { provider, identity: "a/b", api_url: "https://x.example/git/api/v4" };
  const forge = new ForgeAddresses({ manifest, normaliser: normaliserOf(provider) }, new URL(item));
  expect(forge.ofReference("d/e#5").href).toBe(other);
  expect(forge.ofReference("#5").href).toBe(`https://x.example/${own}/issues/5`);
});
