import { setUp } from "@x/forge-suite";
import { DAY, HOUR, MINUTE } from "@x/test-forge";
import { expect, it } from "vitest";
import { adapter } from "./adapter.js";

const LIMIT = 50;
const pages = (count) => Math.max(1, Math.ceil(count / LIMIT));

/** One request for each page of each file, and one for the empty page that ends a timeline. */
function plainCost(project) {
  const costs = project.items().map(({ kind, number, state }) => {
    const files = project.expectedBundle(kind, number);
    const places = files["events.json"].length + (files["review-comments.json"]?.length ?? 0);
    const conversation =
      Math.ceil(places / LIMIT) + 1 + Math.sign(project.expectedRow(kind, number).comments);
    if (kind === "issue") return conversation;
    const lists = ["reviews", "commits", "files", "statuses"].map((name) =>
      pages(files[`${name}.json`].length),
    );
    const withCode = files["reviews.json"].filter((review) => review.comments_count > 0).length;
    return conversation + 1 + lists.reduce((a, b) => a + b) + withCode + Number(state === "open");
  });
  return pages(costs.length) + costs.reduce((a, b) => a + b);
}

it("spends less on a first sync than one request for each file, and finds closed comments early", async () => {
  const content = { issues: 10, reviews: 4, closed: 110 };
  const { sync, project, server, expectMirrored } = await setUp(adapter, content, { maxItems: LIMIT });
  await sync();
  expectMirrored(project.items());
  expect(server.log.total).toBeLessThan(plainCost(project) * 0.9);
  expect(server.log.matching(/issues\/\d+\/comments/).length).toBeLessThanOrEqual(14);
});

it("lists the closed items only once where the feed of comments would spare nothing", async () => {
  const { sync, project, server, expectMirrored } = await setUp(adapter, {}, { maxItems: 10 });
  for (let n = 0; n < 18; n++) project.close(project.openIssue());
  await sync({ afterMs: DAY });
  expectMirrored(project.items());
  expect(server.log.matching(/state=closed/)).toHaveLength(2);
});

it("spends 4 requests on an idle run, and one more for each pull request whose checks run", async () => {
  const { sync, project, server } = await setUp(adapter, { issues: 5, reviews: 5, closed: 5 });
  await sync();
  await sync();
  expect(server.log.total).toBe(4);
  project.startChecks(project.openReview());
  await sync();
  await sync();
  expect(server.log.total).toBe(5);
});

it("asks for no comments and no code again when only a label changed", async () => {
  const { sync, project, server, expectMirrored } = await setUp(adapter, {});
  const pull = project.openReview();
  project.comment(pull);
  await sync({ afterMs: DAY });
  project.label(pull, "bug");
  await sync();
  expectMirrored();
  expect(server.log.matching(/\d\/(comments|commits|files)|\.diff/)).toEqual([]);
});

it("keeps within Codeberg's limit, across runs, and is never refused", async () => {
  const { sync, server, expectMirrored, project } = await setUp(
    adapter,
    { issues: 30 },
    { requestsPerWindow: 40 },
  );
  const statuses = [];
  const run = async (options) => {
    const report = await sync({ token: undefined, ...options });
    statuses.push(...server.log.requests.map(({ status }) => status));
    return report;
  };
  expect((await run()).stopped).toMatchObject({ reason: "quota" });
  expect((await run({ afterMs: 1000 })).stopped).toMatchObject({ reason: "quota" });
  expect((await run({ afterMs: 1000, wait: true })).state).toBe("complete");
  expect(new Set(statuses)).toEqual(new Set([200]));
  expectMirrored(project.items());
});

it.each([
  ["a server that demands a login", () => undefined, { requiresSignIn: true }, /--token-env/],
  ["a token without read:issue", (server) => server.addScopedToken("read:repository"), {}, /read:issue/],
])("says what is needed for %s", async (_name, tokenOf, serverOptions, hint) => {
  const { sync, server } = await setUp(adapter, { issues: 1 }, serverOptions);
  await expect(sync({ token: tokenOf(server) })).rejects.toMatchObject({
    code: "ERR_NO_ACCESS",
    hint: expect.stringMatching(hint),
  });
});

it("calls a repository of a hidden owner private", async () => {
  const { sync, project, manifest } = await setUp(adapter, { issues: 1 });
  project.ownerVisibility = "limited";
  await sync();
  expect(manifest().visibility).toBe("private");
});

it("finishes on a quota that has room for only a few pull requests at a time", async () => {
  const { sync, project, expectMirrored } = await setUp(adapter, { reviews: 9 }, { requestsPerWindow: 25 });
  for (let runs = 0; runs < 12 && (await sync({ token: undefined, afterMs: HOUR })).stopped; runs++);
  expectMirrored(project.items());
});

it("does not fetch a new draft again, though a draft is never called mergeable", async () => {
  const { sync, project, server } = await setUp(adapter, {});
  project.openReview({ draft: true });
  await sync({ afterMs: MINUTE });
  await sync({ afterMs: MINUTE });
  expect(server.log.matching(/pulls\/\d/)).toEqual([]);
});
