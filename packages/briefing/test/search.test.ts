import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FORGES, me, setUp, titles } from "./world.js";

const marked = ({ snippet, highlights }) => highlights.map(([start, end]) => snippet.slice(start, end));

async function withBodies(bodies) {
  const world = await setUp("github");
  for (const [at, body] of bodies.entries()) world.project.openIssue({ title: `T${at}`, body });
  await world.sync();
  const find = (query) =>
    world
      .search(query)
      .filter(({ missing }) => !missing)
      .map(({ number }) => number)
      .sort((a, b) => a - b)
      .map((number) => bodies[number - 1]);
  return { ...world, find };
}

describe.each(FORGES)("%s", (provider) => {
  test("finds titles, bodies, comments and reviews, closed ones too, best first", async () => {
    const { project, sync, search } = await setUp(provider);
    const commented = project.openIssue({ title: "comment" });
    project.comment(commented, `${"Some words. ".repeat(40)}Then a zebra came. ${"More words. ".repeat(40)}`);
    project.review(project.openReview({ title: "review" }), "commented", { body: "A zebra again." });
    project.reviewComment(project.openReview({ title: "thread" }), "A zebra again.");
    project.close(project.openIssue({ title: "body", body: "A zebra again." }));
    project.openIssue({ title: "Zebra", by: me, labels: ["bug"] });
    for (let count = 0; count < 6; count++) project.openIssue({ title: "other" });
    await sync();
    const hits = search("zebra");
    expect(titles(hits).slice(0, 2)).toEqual(["Zebra", "body"]);
    expect(titles(hits).slice(2).sort()).toEqual(["comment", "review", "thread"]);
    expect(hits.find(({ title }) => title === "comment")).toMatchObject({
      snippet: expect.stringMatching(/^….{20,60}a zebra came.{50,150}…$/),
      file: `${commented.dir}/${provider === "github" ? "comments" : "discussions"}.json`,
    });
    expect(hits.flatMap(marked).map((word) => word.toLowerCase())).toEqual(Array(5).fill("zebra"));
    expect(titles(search("zebra", { state: "closed", limit: 1 }))).toEqual(["body"]);
    expect(titles(search("zebra", { kind: "review" })).sort()).toEqual(["review", "thread"]);
    expect(titles(search("zebra", { labels: ["bug"], author: "@me" }))).toEqual(["Zebra"]);
  });

  test("words may stand in different comments, but a phrase may not", async () => {
    const { project, sync, search } = await setUp(provider);
    const ref = project.openIssue();
    for (const body of ["It is a race", "condition unknown"]) project.comment(ref, body);
    await sync();
    expect([search("race condition").length, search('"race condition"').length]).toEqual([1, 0]);
  });
});

test("phrases keep their order, and a star ends a prefix", async () => {
  const bodies = ["a race\ncondition", "condition of the race", "racing"];
  const { find } = await withBodies(bodies);
  expect(find("race condition")).toEqual(bodies.slice(0, 2));
  for (const query of ['"race condition"', "“Race Condition”", '"race condition', '"race cond"*']) {
    expect(find(query), query).toEqual([bodies[0]]);
  }
  expect([find("rac"), find("rac*")]).toEqual([[], bodies]);
});

test("accents and case make no difference, however they are encoded", async () => {
  const cafes = ["Café", "cafe\u0301", "CAFE", "ｃａｆｅ"];
  const { find, search } = await withBodies([...cafes, "Übergröße", "Łódź", "Ошибка", "İstanbul"]);
  for (const query of cafes) expect(find(query), query).toEqual(cafes);
  expect(search("cafe").flatMap(marked).sort()).toEqual(cafes.toSorted());
  expect(["ubergrosse", "lodz", "ошибка", "istanbul"].flatMap(find)).toEqual([
    "Übergröße",
    "Łódź",
    "Ошибка",
    "İstanbul",
  ]);
});

test("finds CJK words inside unspaced text", async () => {
  const bodies = [
    "日本語の入力ができません。",
    "使用中文输入法时Safari崩溃",
    "한국어를 입력하면",
    "語本日",
    "サーバーのバグ",
    "ハク",
  ];
  const { find, search } = await withBodies(bodies);
  const queries = [
    "日本語",
    "「入力」",
    "输入法",
    "safari",
    "崩溃 中文",
    "한국어",
    "サーバー",
    "バグ",
    "ﾊﾞｸﾞ",
  ];
  expect(queries.map(find)).toEqual([0, 0, 1, 1, 1, 2, 4, 4, 4].map((at) => [bodies[at]]));
  expect(search("输入法").flatMap(marked)).toEqual(["输入法"]);
});

test("finds a snake_case name whole or by its parts", async () => {
  const bodies = ["set `max_pool_size` to 4", "the max pool size", "MAX_POOL_SIZE_HINT", "call __init__()"];
  const { find, search } = await withBodies(bodies);
  expect(find("max_pool_size")).toEqual([bodies[0], bodies[2]]);
  expect([find("pool"), find("__init__")]).toEqual([bodies.slice(0, 3), [bodies[3]]]);
  expect(search("max_pool_size").flatMap(marked).sort()).toEqual(["MAX_POOL_SIZE", "max_pool_size"]);
});

test("a flood of combining marks is cut short before it is normalised", async () => {
  const floods = ["\u0e48\u0f71", "\u0e48\u200d\u0f71", "\u0e48\uff9e"].map(
    (marks) => `a${marks.repeat(5000)} needle`,
  );
  const { find } = await withBodies(floods);
  expect(find("needle")).toEqual(floods);
});

test("code and punctuation in a query are text", async () => {
  const bodies = [
    "cats OR dogs",
    "cats",
    "title: cats",
    "NEAR(cats dogs)",
    "'); DROP TABLE items; --",
    "std::vector v1.2",
  ];
  const { find } = await withBodies(bodies);
  const queries = [
    '"cats OR dogs"',
    "title:cats",
    "NEAR(cats",
    "'); DROP TABLE items; --",
    "std::vector",
    "v1.2",
  ];
  expect(queries.map(find)).toEqual([0, 2, 3, 4, 5, 5].map((at) => [bodies[at]]));
  expect([find("cats NOT dogs"), find("-dogs")]).toEqual([
    bodies.slice(1, 3),
    [1, 2, 4, 5].map((at) => bodies[at]),
  ]);
});

test("any query is answered or refused by name, and any text finds itself", async () => {
  const texts = fc.sample(fc.string({ unit: "binary", maxLength: 12 }), { seed: 3, numRuns: 25 });
  const noise = fc.sample(fc.string({ unit: fc.constantFrom(..."ab \"*^():+-{}'\\\0¶_") }), {
    seed: 4,
    numRuns: 60,
  });
  const { search, find } = await withBodies([...texts, ...noise.slice(0, 5)].map((text) => `word ${text}`));
  for (const text of texts)
    expect(find(`word "${text.replace(/["“”„]/g, " ")}"`), JSON.stringify(text)).toContain(`word ${text}`);
  for (const query of noise) {
    if (/[ab]/.test(query)) expect(search(query)).toBeInstanceOf(Array);
    else expect(() => search(query)).toThrow(/no word to search for/);
  }
  expect(() => search("a ".repeat(257))).toThrow(/257 words/);
});

test("finds other forms of a word, with the exact ones first, unless it is quoted", async () => {
  const bodies = [
    "verifying verifying verifying",
    `${"filler ".repeat(50)}verify`,
    "verified",
    "very",
    "verifiers",
  ];
  const { search } = await withBodies(bodies);
  expect(search("verify").flatMap(marked).slice(0, 2)).toEqual(["verify", "verifying"]);
  expect(search("verify").flatMap(marked)).not.toContain("very");
  expect(search("verified").flatMap(marked)[0]).toBe("verified");
  expect(search("verifying").flatMap(marked)).toEqual(expect.arrayContaining(["verify", "verified"]));
  expect(search('"verify"').flatMap(marked)).toEqual(["verify"]);
});

test("finds a name however its letters and digits are joined, as typed first", async () => {
  const spellings = ["BIP352", "BIP-352", "bip_352"];
  const { search, find } = await withBodies([...spellings, "BIP-3520", "352 BIP", "SHA-256d", "v1.2"]);
  for (const query of spellings) {
    const found = search(query).flatMap(marked);
    expect([found[0], found.toSorted()]).toEqual([query, spellings.toSorted()]);
  }
  expect(find("BIP 352")).toEqual([...spellings, "352 BIP"]);
  expect([find("sha256d"), find("v12")]).toEqual([["SHA-256d"], []]);
});

test.each(FORGES)(
  "finds a commit by a short or a whole hash on %s, its own review first",
  async (provider) => {
    const { project, sync, search } = await setUp(provider);
    const sha = project.push(project.openReview({ title: "own" }));
    project.openIssue({ title: "whole", body: `Since ${sha}.` });
    project.openIssue({ title: "short", body: `Since ${sha.slice(0, 8)}.` });
    project.openIssue({ title: "number", body: "12345678" });
    await sync();
    for (const query of [sha.slice(0, 7), sha.slice(0, 8), sha.toUpperCase()]) {
      const hits = search(query);
      expect([hits[0].title, marked(hits[0]), titles(hits).sort()]).toEqual([
        "own",
        [sha],
        ["own", "short", "whole"],
      ]);
    }
    expect(search("1234567")).toEqual([]);
  },
);

test("an item about a term outranks a long thread that mentions it often", async () => {
  const { project, sync, search, show } = await setUp("github");
  const thread = project.openIssue({ title: "thread" });
  project.comment(thread, "Hello.");
  for (let count = 0; count < 30; count++) project.comment(thread, "zebra zebra zebra", { by: me });
  project.openIssue({ title: "body", body: `A zebra. ${"Filler. ".repeat(300)}` });
  project.openIssue({ title: "The zebra has stripes that are wrong in several ways" });
  await sync();
  const hits = search("zebra");
  expect(titles(hits)).toEqual([expect.stringContaining("The zebra"), "body", "thread"]);
  const { id, url } = show(thread).conversation.find(({ body }) => body.includes("zebra"));
  expect(hits[2]).toMatchObject({ entry_id: id, entry_url: url, snippet_author: me, earlier: false });
  expect(titles(search("zebra", { offset: 1, limit: 1 }))).toEqual(["body"]);
});

test("the hit is the comment that has all the words, however far apart they are in it", async () => {
  const { project, sync, search, show } = await setUp("github");
  const filler = "Some words. ".repeat(1000);
  const together = project.openIssue({ title: "together" });
  for (const body of ["A zebra, a zebra.", `A zebra. ${filler} An okapi.`, "An okapi."])
    project.comment(together, body);
  project.comment(project.openIssue({ title: "zebra apart" }), "An okapi.");
  await sync();
  const hits = search("zebra okapi");
  expect(titles(hits)).toEqual(["together", "zebra apart"]);
  expect(hits[0].entry_id).toBe(show(together).conversation[1].id);
});

test.each(FORGES)("a number or an address leads to the item or the comment on %s", async (provider) => {
  const { project, sync, search, show } = await setUp(provider);
  const ref = project.openIssue({ title: "meant" });
  for (const body of ["First.", "Second."]) project.comment(ref, body);
  project.openIssue({ title: "Error 1" });
  await sync();
  for (const query of [
    "1",
    "#1",
    "widgets#1",
    show(ref).url,
    "error of #1?",
    "issue 1",
    `explain <${show(ref).url}>`,
  ])
    expect(search(query)[0].title, query).toBe("meant");
  expect(titles(search("1"))).toEqual(["meant", "Error 1"]);
  expect(search(show(ref).conversation[1].url)).toMatchObject([{ title: "meant", snippet: "Second." }]);
  expect(search("gadgets#1")).toEqual([]);
});
