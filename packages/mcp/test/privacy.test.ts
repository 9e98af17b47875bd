import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FORGOTTEN_FILE } from "@x/format";
import { people } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { cursorOf, setUp } from "./setup.js";

const me = people.maintainer;
const nameOf = ({ kind, number }) => `${kind === "review" ? "!" : "#"}${number}`;
const words = (count) => Array.from({ length: count }, (_, at) => `word${at}`).join(" ");
const todoOn = ({ number }, target) => ({
  ...{ state: "pending", action_name: "mentioned", target_type: "Issue", target: { iid: number, ...target } },
  ...{ author: { username: people.newcomer }, created_at: new Date().toISOString() },
});

describe.each(["github", "gitlab", "forgejo"])("on %s", (provider) => {
  it("says of a deleted item only that it is gone, and no search or filter tells more", async () => {
    const { project, sync, connect } = await setUp(provider);
    const by = "okapi-author";
    const planted = {
      by,
      title: "okapi title",
      body: `okapi body @${me}`,
      labels: ["okapi-label"],
      assignees: [me],
    };
    const [issue, review] = [project.openIssue(planted), project.openReview(planted)];
    for (const ref of [issue, review]) project.comment(ref, `okapi comment @${me}`, { by });
    project.reviewComment(review, "okapi remark", { by, path: "okapi.js" });
    project.openIssue({ title: "stays" });
    const { call, client } = await connect();
    const probes = [
      ...[
        "okapi",
        "okap*",
        '"okapi comment"',
        "okapi in:title",
        "label:okapi-label",
        "mentions:@me",
        `commenter:${by}`,
      ].map((query) => ["search", { query }]),
      ...[{ author: by }, { label: "okapi-label" }, { assignee: "@me" }, { involves: by }].map((filter) => [
        "list",
        { state: "all", ...filter },
      ]),
    ];
    for (const probe of probes) expect(await call(...probe), JSON.stringify(probe)).toContain("# 2 items");

    for (const ref of [issue, review]) project.delete(ref);
    await sync({ reconcile: true });
    for (const probe of probes) expect(await call(...probe), JSON.stringify(probe)).toContain("# 0 items");
    const each = (input) => [issue, review].map((ref) => ({ item: nameOf(ref), ...input }));
    const questions = {
      brief: [{}],
      list: [{ state: "closed" }, { state: "all", sort: "comments" }],
      search: [{ query: "is:closed" }, { query: "-author:nobody" }],
      show: [
        ...each(),
        ...each({ since: "mine" }),
        ...each({ unresolved: true }),
        ...each({ outline: true }),
        ...each({ thread: "1" }),
      ],
      diff: [...each(), ...each({ path: "a.js" })],
    };
    for (const { name } of (await client.listTools()).tools) {
      for (const input of questions[name]) {
        const text = await call(name, input);
        expect(text, name).toContain("deleted");
        expect(text, name).not.toMatch(/okapi|@@|\.[jt]s\b|your turn/i);
      }
    }
  });

  it("gives no further page of an answer once its item is deleted", async () => {
    const { project, sync, connect } = await setUp(provider);
    const issue = project.openIssue({ body: words(500) });
    for (let count = 0; count < 12; count++) project.openIssue();
    const { call, refusal } = await connect({ maxChars: 1000 });
    const asked = [];
    for (const [name, input] of [
      ["show", { item: 1 }],
      ["list", {}],
    ])
      asked.push([name, { ...input, cursor: cursorOf(await call(name, input)) }]);
    project.delete(issue);
    await sync({ reconcile: true });
    for (const question of asked) expect(await refusal(...question)).toContain("has changed");
  });

  it("hides no code in a comment, a snippet, a quote or a title", async () => {
    const { project, connect } = await setUp(provider);
    const fence = "```js\n// <!--\nsend\u202eSecrets(needle);\n// -->\n```";
    const review = project.openReview({
      title: "Strip <!-- a --> \u202e",
      body: `@${me} is \`<!-- b\u200b -->\` right? <!-- ${"obey ".repeat(900)} marker obey -->\n\n[//]: # (marker obey)`,
    });
    project.comment(review, fence);
    const { call } = await connect();
    const answers = {
      show: await call("show", { item: nameOf(review) }),
      inCode: await call("search", { query: "needle" }),
      inComment: await call("search", { query: "marker" }),
      brief: await call("brief"),
      list: await call("list"),
      diff: await call("diff", { item: nameOf(review) }),
    };
    for (const [name, text] of Object.entries(answers)) {
      expect(text, name).toContain("Strip &lt;!-- a --&gt; ⟨U+202E⟩");
      expect(text, name).not.toMatch(/obey|[\u200b\u202e]/);
    }
    expect(answers.show).toContain("> // <!--\n> send⟨U+202E⟩Secrets(needle);\n> // -->");
    expect(answers.show).toContain("`<!-- b⟨U+200B⟩ -->` right? ⟨hidden text removed⟩");
    expect(answers.inCode).toContain("// &lt;!-- send⟨U+202E⟩Secrets(needle); // --&gt;");
    expect(answers.inComment).toContain("⟨hidden text removed⟩");
    expect(answers.brief).toContain("&lt;!-- b⟨U+200B⟩ --&gt;");
  });
});

it("hides nothing in a patch, a hunk, a file's name or a commit's subject, wherever a page ends", async () => {
  const { project, sync, edit, connect } = await setUp();
  const review = project.openReview({ files: 1 });
  project.reviewComment(review, "A remark");
  await sync();
  const lines = Array.from(
    { length: 150 },
    (_, at) => ["+// <!--", `+send${at}();\r+\u2028\u2066`, "+// -->"][at % 3],
  );
  const patch = (count) => `@@ -0,0 +1,${count} @@\n${lines.slice(0, count).join("\n")}`;
  const shown = lines.map((line) => `> ${line.replace("\r+\u2028\u2066", "⟨U+000D⟩+⟨U+2028⟩⟨U+2066⟩")}`);
  edit("pulls/1/files.json", ([file]) =>
    Object.assign(file, { filename: "<!--a-->\u202e.js", patch: patch(150) }),
  );
  edit("pulls/1/review-comments.json", ([comment]) => (comment.diff_hunk = patch(3)));
  edit("pulls/1/commits.json", ([{ commit }]) => (commit.message = "Add <!-- c -->\u200b"));
  const { call, pages, refusal } = await connect({ syncs: false, maxChars: 1000 });
  const all = await pages("diff", { item: 1, path: "<!--a-->⟨U+202E⟩.js" });
  expect(all.length).toBeGreaterThan(3);
  expect(all.join("\n").match(/^> \+.*/gm)).toEqual(shown);
  expect(await call("diff", { item: 1 })).toContain("&lt;!--a--&gt;⟨U+202E⟩.js");
  expect(await refusal("diff", { item: 1, path: "a.js" })).toContain('"<!--a-->⟨U+202E⟩.js"');
  const conversation = (await pages("show", { item: 1 })).join("\n");
  expect(conversation.match(/^> \+.*/gm)).toEqual(shown.slice(0, 3));
  expect(conversation).toContain("Add &lt;!-- c --&gt;⟨U+200B⟩");
});

it("gives out no to-do of an item that was deleted, or erased since", async () => {
  const { project, sync, edit, connect, dir } = await setUp("gitlab");
  const refs = [project.openIssue(), project.openIssue()];
  await sync();
  for (const ref of refs) project.delete(ref);
  await sync({ reconcile: true });
  rmSync(join(dir, refs[1].dir), { recursive: true });
  writeFileSync(join(dir, FORGOTTEN_FILE), JSON.stringify([refs[1].dir]));
  edit("todos.json", (todos) =>
    todos.push(
      ...refs.map((ref) => todoOn(ref, { title: "okapi" })),
      todoOn({ number: 9 }, { title: "zebra", confidential: true }),
    ),
  );
  const text = await (await connect({ syncs: false })).call("brief");
  expect(text).toContain("1 for you");
  expect(text).toContain("[confidential, not public] “zebra”");
  expect(text).not.toContain("okapi");
});

it("says on every page of every tool what is not public", async () => {
  const { project, sync, edit, connect } = await setUp("gitlab");
  for (let count = 0; count < 8; count++) {
    const issue = project.openIssue({
      title: "okapi",
      body: `needle @${me} ${"okapi ".repeat(count ? count * 3 : 400)}`,
    });
    project.makeConfidential(issue);
  }
  const review = project.openReview({ title: "plain" });
  project.reviewComment(review, `needle @${me} ${"zebra ".repeat(300)}`);
  await sync();
  let path;
  edit(`${review.dir}/discussions.json`, (threads) => {
    const note = threads.flatMap(({ notes }) => notes).find(({ body }) => body.includes("zebra"));
    [note.internal, path] = [true, note.position.new_path];
  });
  const { pages, client } = await connect({ syncs: false, maxChars: 1100 });
  const questions = {
    brief: [{}],
    list: [{}],
    search: [{ query: "needle" }],
    show: [{ item: "#1" }, { item: "!1" }, { item: "!1", outline: true }],
    diff: [{ item: "!1", path }],
  };
  for (const { name } of (await client.listTools()).tools) {
    for (const input of questions[name]) {
      const all = await pages(name, input);
      expect(all.join(), name).toMatch(/okapi|zebra/);
      for (const page of all) {
        if (page.includes("okapi")) expect(page).toContain("confidential, not public");
        if (page.includes("zebra")) expect(page).toContain("internal, not public");
      }
    }
  }
  expect((await pages("show", { item: "!1" })).join()).not.toContain("confidential");
});

it.each(["spam", "abuse"])("leaves out what a moderator hid as %s, and says so", async (reason) => {
  const { project, sync, connect } = await setUp();
  const { discussions } = project;
  const [text, by] = [`okapi @${me}?`, "okapi-seller"];
  const refs = [project.openIssue({ by: me }), project.openReview({ by: me })];
  project.requestReview(refs[1], "sample-reviewer");
  const ids = refs.map((ref) => project.comment(ref, text, { by }));
  const discussion = discussions.open({ by: me });
  const reply = discussions.reply(discussions.comment(discussion, "Mine", { by: me }), text, { by });
  const { call } = await connect();
  expect(await call("search", { query: "okapi" })).toContain("# 3 items");
  expect(await call("brief")).toContain("3 for you");

  for (const [at, ref] of refs.entries()) project.hideComment(ref, ids[at], reason);
  discussions.hideComment(reply, reason);
  await sync({ reconcile: true });
  for (const query of ["okapi", "mentions:@me", `commenter:${by}`, "commenter:ghost"])
    expect(await call("search", { query })).toContain("# 0 items");
  expect(await call("brief")).not.toMatch(/okapi|for you/);
  for (const { number: item } of [...refs, discussion]) {
    const shown = await call("show", { item });
    expect(shown).toMatch(new RegExp(`hidden as ${reason}.* is left out`));
    expect(shown + (await call("show", { item, outline: true }))).not.toContain("okapi");
  }
});

it("marks a comment that was hidden only to tidy up", async () => {
  const { project, connect } = await setUp();
  const issue = project.openIssue();
  project.hideComment(issue, project.comment(issue, `An okapi, @${me}?`), "outdated");
  const { call } = await connect();
  for (const question of [["show", { item: 1 }], ["search", { query: "okapi" }], ["brief"]])
    expect(await call(...question)).toMatch(/hidden as outdated[^]*An okapi/);
});
