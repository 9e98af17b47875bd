import { expect, it } from "vitest";
import { HOUR, MINUTE } from "../src/index.js";
import { setUp } from "./client.js";

const anonymous = { token: null };

it("refuses a missing User-Agent, a bad token and a stranger to a private repository", async () => {
  const { forge, get, base } = await setUp("github");
  forge.addProject("acme/secret", { private: true });
  expect((await get(base, { headers: { "user-agent": "" } })).status).toBe(403);
  expect((await get(base, { token: "wrong" })).status).toBe(401);
  expect((await get("/repos/acme/secret", anonymous)).status).toBe(404);
  expect((await get("/repos/acme/secret", { token: forge.addToken("sample-stranger") })).status).toBe(404);
  expect((await get("/repos/acme/secret")).status).toBe(200);
});

it("gives 60 anonymous requests an hour, and charges nothing for /rate_limit", async () => {
  const { forge, get, base } = await setUp("github");
  expect((await get("/rate_limit", anonymous)).json.rate).toMatchObject({ limit: 60, remaining: 60 });
  forge.setRemaining(1);
  expect((await get(base, anonymous)).status).toBe(200);
  const reset = String((forge.clock.now() + HOUR) / 1000);
  expect(await get(base, anonymous)).toMatchObject({
    status: 403,
    headers: { "x-ratelimit-remaining": "0", "x-ratelimit-used": "60", "x-ratelimit-reset": reset },
  });
  forge.clock.advance(HOUR);
  expect((await get(base, anonymous)).headers["x-ratelimit-remaining"]).toBe("59");
  expect(forge.log.charged).toBe(2);
});

it("shares 5,000 requests among an account's tokens, but not their ETags", async () => {
  const { forge, get, base } = await setUp("github");
  const { etag } = (await get(base)).headers;
  expect(await get(base, { token: forge.addToken(), headers: { "if-none-match": etag } })).toMatchObject({
    status: 200,
    headers: { "x-ratelimit-remaining": "4998" },
  });
});

it("charges a 304 only without a token", async () => {
  const { forge, get, base } = await setUp("github");
  for (const token of [forge.token, null]) {
    const { etag } = (await get(base, { token })).headers;
    await get(base, { token, headers: { "if-none-match": etag } });
  }
  expect(forge.log.matching(base).map(({ status, charged }) => [status, charged])).toEqual([
    [200, true],
    [304, false],
    [200, true],
    [304, true],
  ]);
});

it("answers 304 for a full page although another now follows", async () => {
  const { project, get, base } = await setUp("github");
  const issue = project.openIssue();
  project.comment(issue);
  const url = `${base}/issues/1/comments?per_page=1`;
  const { etag } = (await get(url)).headers;
  project.comment(issue);
  expect(await get(url, { headers: { "if-none-match": etag } })).toMatchObject({
    status: 304,
    next: undefined,
  });
});

it.each([{ requestsPerMinute: 2 }, { responseMsPerMinute: 10 }])(
  "has the secondary limit %j",
  async (limits) => {
    const { forge, get, base } = await setUp("github", { secondaryLimits: limits, latencyMs: 5 });
    await get(base);
    await get(base);
    expect(await get(base)).toMatchObject({
      status: 403,
      json: { message: expect.stringContaining("secondary rate limit") },
      headers: { "retry-after": "60", "x-ratelimit-remaining": "4998" },
    });
    forge.clock.advance(MINUTE);
    expect((await get(base)).status).toBe(200);
  },
);

it("limits concurrent requests, if so told with 429 and no retry-after", async () => {
  const secondaryLimits = { concurrent: 1, status: 429, retryAfterSeconds: null };
  const { forge, get, base } = await setUp("github", { secondaryLimits });
  let inner;
  forge.beforeRequest = async ({ path }) => path === base && (inner = await get("/user"));
  await get(base);
  expect([inner.status, inner.headers["retry-after"]]).toEqual([429, undefined]);
});

it("plays Enterprise Server: under /api/v3, numbered pages, no quota", async () => {
  const { forge, project, get, base } = await setUp("github", { enterprise: true });
  project.seed({ issues: 31 });
  const { headers, next } = await get(`${base}/issues`);
  expect(next).toBe(`${forge.origin}/api/v3/repositories/${project.id}/issues?page=2`);
  expect(headers.link).toContain('rel="last"');
  expect(headers).not.toHaveProperty("x-ratelimit-limit");
  expect((await get("/rate_limit")).status).toBe(404);
  expect((await get(forge.origin + base)).status).toBe(404);
});
