// Holds the test forge to the real server. The requests are those that real syncs make, so a new route joins by itself.
import { readFileSync } from "node:fs";
import { startForgejo } from "@x/test-forge";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { request } from "../src/index.js";
import { differences, plainAnswer } from "./answers.js";
import { newUser, SCOPES } from "./cli.js";
import { buildOnTestForge, PAGE_SIZE } from "./sample.js";

/** Syncs in every way, and gives the paths and queries that were asked for, in order. */
async function recordRequests(forge, token, { bare }) {
  const user = newUser({ token, apiUrl: forge.apiUrl, caFile: forge.caFile });
  for (const more of ["attachments = true", "reconcile = true"])
    expect(await user.syncWildcard("acme", more)).toMatchObject({ code: 0 });
  user.remove();
  // The real server made its changes earlier, and they must count as recent on both.
  const urls = forge.log.requests.map(({ url }) => url.replace(/since=[^&]+/, "since=2020-01-01T00:00:00Z"));
  // A sync asks for these only when something has gone wrong, or when the owner is hidden.
  const rare = [`repos/acme/widgets/issues/${bare.number}`, "repos/search?q=acme/&limit=5&page=1"];
  return [...new Set([...urls, ...rare.map((path) => `/api/v1/${path}`)])];
}

/** Keeps the first request of each route, and of the items' routes only those for these numbers. */
function oneOfEach(urls, numbers) {
  const routeOf = (url) => url.split("?")[0].replace(/\/[\da-f-]{36,}/, "/ID");
  const isWanted = (url) =>
    numbers.includes(Number(/\/(?:issues|pulls)\/(\d+)/.exec(url)?.[1] ?? numbers[0]));
  return [
    ...new Map(
      urls
        .filter(isWanted)
        .toReversed()
        .map((url) => [routeOf(url), url]),
    ).values(),
  ];
}

export function comparison(real) {
  let forge, sample, token, urls, routes;
  /** What the real server calls the commits, uploads, reviews and owners that the test forge has named. */
  const realNames = new Map();

  function learnNames(ofReal, ofForge) {
    if (!ofReal || !ofForge || typeof ofForge !== "object") return;
    for (const [key, value] of Object.entries(ofForge)) {
      const isName =
        key === "id" ? "submitted_at" in ofForge || "login" in ofForge : ["sha", "uuid"].includes(key);
      if (isName) realNames.set(String(value), ofReal[key]);
      learnNames(ofReal[key], value);
    }
  }

  async function compare(requests, tokens = [real.token, token]) {
    const found = [];
    for (const url of requests) {
      // A sync asks for an owner's profile without its token.
      const isAnonymous = /\/users\/[^/]+$/.test(url);
      const headers = (each) => (each && !isAnonymous ? { authorization: `token ${each}` } : {});
      const realUrl = url.replace(/[^/?&=]+/g, (word) => realNames.get(word) ?? word);
      const { origin, caFile } = real.api.access;
      const ofReal = await request(origin + realUrl, {
        headers: headers(tokens[0]),
        ca: readFileSync(caFile),
      });
      const ofForge = await request(forge.origin + url, { headers: headers(tokens[1]), ca: forge.ca });
      learnNames(ofReal.body, ofForge.body);
      found.push(...differences(plainAnswer(ofReal, origin), plainAnswer(ofForge, forge.webRoot), `${url} `));
    }
    return found;
  }

  async function onBoth(change) {
    for (const { project } of [real.sample, sample]) await change(project);
  }

  beforeAll(async () => {
    forge = await startForgejo({ flavour: "gitea", maxItems: PAGE_SIZE, zoneMinutes: 0 });
    // Statuses are sorted by their time, in whole seconds.
    forge.clock.freeze();
    sample = await buildOnTestForge(forge, "acme/widgets");
    token = forge.addScopedToken(...SCOPES);
    urls = await recordRequests(forge, token, sample);
    routes = oneOfEach(urls, [sample.busy.number, sample.reviewed.number]);
  });
  afterAll(() => forge?.close());

  it("for every request of a sync", async () => {
    expect(urls.length).toBeGreaterThan(40);
    // After the sample's merge, Gitea calls the other pull requests not mergeable until it has checked them again.
    await expect.poll(() => compare(urls), { timeout: 120_000, interval: 1000 }).toEqual([]);
  });

  it("for a deleted item", async () => {
    const ofReview = routes.filter((url) =>
      new RegExp(`/(issues|pulls)/${sample.reviewed.number}\\b`).test(url),
    );
    const ofDeleted = ofReview.map((url) =>
      url.replace(`/${sample.reviewed.number}`, `/${sample.deleted.number}`),
    );
    expect(
      await compare([...ofDeleted, `/api/v1/repos/acme/widgets/issues/${sample.deleted.number}`]),
    ).toEqual([]);
  });

  it("without a token", async () => {
    expect(await compare(routes, [])).toEqual([]);
  });

  it("with an unknown token", async () => {
    expect(await compare(routes.slice(-3), ["unknown", "unknown"])).toEqual([]);
  });

  it.each(SCOPES)("with a token that has only %s", async (scope) => {
    const tokens = [await real.api.addToken(forge.login, [scope]), forge.addScopedToken(scope)];
    expect(await compare(routes, tokens)).toEqual([]);
  });

  it.each([
    ["issues", ["issues"]],
    ["pull requests", ["reviews"]],
    ["both kinds", ["issues", "reviews"]],
  ])("with %s turned off", async (_name, features) => {
    for (const feature of features) {
      onTestFinished(() => onBoth((project) => project.enable(feature)));
      await onBoth((project) => project.disable(feature));
    }
    expect(await compare(routes)).toEqual([]);
  });

  it("with an outside tracker", async () => {
    onTestFinished(() => onBoth((project) => project.enable("issues")));
    await onBoth((project) => project.useExternalTracker());
    expect(await compare(routes)).toEqual([]);
  });

  it.each(["acme/gadgets", "other/widgets"])("once the repository has become %s", async (path) => {
    // The test forge knows an owner only by its repositories, so it cannot list one that has none.
    const ofRepository = routes.filter((url) => url.includes("/repos/acme/"));
    onTestFinished(() => onBoth((project) => project.rename("acme/widgets")));
    await onBoth((project) => project.rename(path));
    expect(await compare(ofRepository)).toEqual([]);
  });
}
