// Random queries, put to the terminal, the reader, an exported site and an assistant. All must equal a plain scan.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { people, startGitHub } from "@x/test-forge";
import { chromiumPath as executablePath, scratch } from "@x/test-kit";
import fc from "fast-check";
import { chromium } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { BIN, run, start } from "./cli.js";
import { until } from "./runner-setup.js";

const WORDS = ["zebra", "okapi", "quokka", "quoll", "wombat", "ibex"];
const AUTHORS = [people.contributor, people.newcomer];
const LABELS = ["bug", "good first issue"];

const word = fc.constantFrom(...WORDS);
const text = fc.array(word, { minLength: 1, maxLength: 2 }).map((words) => words.join(" "));
const item = fc.record({
  isReview: fc.boolean(),
  isClosed: fc.boolean(),
  title: word,
  body: text,
  comments: fc.array(text, { maxLength: 2 }),
  by: fc.constantFrom(...AUTHORS),
  labels: fc.subarray(LABELS),
});

/** A piece of a query is its text, and a test of an item that shares no code with the product. */
const has = (pattern) => (own) => [own.title, own.body, ...own.comments].some((each) => pattern.test(each));
const leaf = fc.oneof(
  { weight: 3, arbitrary: word.map((each) => [each, has(new RegExp(each))]) },
  fc.tuple(word, word).map((both) => [`"${both.join(" ")}"`, has(new RegExp(both.join(" ")))]),
  fc.constantFrom(...AUTHORS).map((login) => [`author:${login}`, ({ by }) => by === login]),
  fc.constantFrom(...LABELS).map((name) => [`label:"${name}"`, ({ labels }) => labels.includes(name)]),
  {
    weight: 2,
    arbitrary: fc.constantFrom(
      ["quo*", has(/quo/)],
      ["is:open", ({ isClosed }) => !isClosed],
      ["is:pr", ({ isReview }) => isReview],
      ["is:unmerged", ({ isReview }) => isReview],
      ["no:label", ({ labels }) => labels.length === 0],
      ["comments:>1", ({ comments }) => comments.length > 1],
      ["base:main", ({ isReview }) => isReview],
    ),
  },
);
const combined = (piece) =>
  fc.oneof(
    piece,
    fc
      .tuple(fc.constantFrom("-", "NOT "), piece)
      .map(([not, [own, test]]) => [(own.startsWith("-") ? "NOT " : not) + own, (each) => !test(each)]),
    fc.tuple(piece, piece).map(([a, b]) => [`(${a[0]} OR ${b[0]})`, (each) => a[1](each) || b[1](each)]),
    fc.tuple(piece, piece).map(([a, b]) => [`(${a[0]} ${b[0]})`, (each) => a[1](each) && b[1](each)]),
  );

async function mirrorOf(items) {
  const forge = await startGitHub();
  onTestFinished(() => forge.close());
  const project = forge.addProject("acme/widgets");
  for (const { isReview, isClosed, comments, ...fields } of items) {
    const ref = isReview ? project.openReview(fields) : project.openIssue(fields);
    for (const body of comments) project.comment(ref, body);
    if (isClosed) project.close(ref);
  }
  const root = scratch();
  const [dir, env] = [
    join(root, "mirror"),
    { NODE_EXTRA_CA_CERTS: forge.caFile, HOME: root, TOKEN: forge.token },
  ];
  const access = ["--api-url", forge.apiUrl, "--token-env", "TOKEN", "--closed"];
  expect(await run(["github", project.path, dir, ...access], { env })).toMatchObject({ code: 0 });
  return { root, dir, env };
}

const numbersIn = (answer, pattern) =>
  answer.includes("partial matches")
    ? []
    : Array.from(answer.matchAll(pattern), ([, number]) => Number(number));

/** Each gives a function from a query to the numbers of the items that have all of it, in their order. */
const VIEWS = {
  terminal:
    ({ dir, env }) =>
    async (query) => {
      const { stdout, stderr } = await run(["search", query, "--dir", dir], { env });
      return numbersIn(stdout + stderr, /^(\d+)\t/gm);
    },
  async reader({ dir, env }) {
    const { output } = start(["serve", dir], { env });
    await until(() => output.stdout.includes("\n"));
    return async (q) => {
      const response = await fetch(`${output.stdout.trim()}search?${new URLSearchParams({ q })}`);
      return numbersIn(await response.text(), /class="title stop" href="[^"#]*\/(\d+)/g);
    };
  },
  async assistant({ dir, env }) {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", dir], env }),
    );
    onTestFinished(() => client.close());
    return async (query) => {
      const { content } = await client.callTool({ name: "search", arguments: { query } });
      return numbersIn(content[0].text, /^- \*\*#(\d+)/gm);
    };
  },
  ...(executablePath && {
    async site({ root, dir, env }) {
      await run(["export", dir, "--out", join(root, "site"), "--allow-private"], { env });
      const browser = await chromium.launch({ executablePath });
      onTestFinished(() => browser.close());
      const page = await browser.newPage();
      return async (q) => {
        await page.goto(`${pathToFileURL(join(root, "site/search.html"))}?${new URLSearchParams({ q })}`);
        await page.getByText(/^\d+ result|^Nothing matches/).waitFor();
        return numbersIn(await page.content(), /class="title stop" href="[^"#]*\/(\d+)/g);
      };
    },
  }),
};

it("a query means the same in every view", { timeout: 180_000 }, async () => {
  const items = fc.sample(item, { seed: 1, numRuns: 24 });
  const mirror = await mirrorOf(items);
  const views = [];
  for (const [name, open] of Object.entries(VIEWS)) views.push([name, await open(mirror)]);
  const queries = fc.sample(fc.array(combined(combined(leaf)), { minLength: 1, maxLength: 2 }), {
    seed: 2,
    numRuns: 40,
  });
  for (const pieces of queries) {
    const query = pieces.map(([own]) => own).join(" ");
    const wanted = items.flatMap((each, at) => (pieces.every(([, test]) => test(each)) ? at + 1 : []));
    const [first, ...others] = await Promise.all(views.map(([, ask]) => ask(query)));
    expect(
      first.toSorted((a, b) => a - b),
      query,
    ).toEqual(wanted);
    for (const [at, numbers] of others.entries())
      expect(numbers, `${views[at + 1][0]}: ${query}`).toEqual(first);
  }
});
