import { setUp } from "@x/forge-suite";
import { httpsTransport } from "@x/forge-http";
import { people, startGitHub } from "@x/test-forge";
import { describe, expect, it, onTestFinished } from "vitest";
import { checkRepository, github, GitHubAccount, isKnownPublic, listRepositories } from "../src/index.js";
import { adapter } from "./adapter.js";

describe("names", () => {
  it.each(["acme/widgets", "Acme-1/.github", "acme_corp/a.b-c_d"])("accepts %s", (name) => {
    expect(checkRepository(name)).toBe(name);
  });

  it.each([
    ["https://github.com/acme/widgets", ["acme/widgets"]],
    ["https://user:secret@github.com/acme/widgets.git", ["acme/widgets"]],
    ["github.com/acme/widgets/pull/7?x=1#y", ["acme/widgets"]],
    ["git@github.com:acme/widgets.git", ["acme/widgets"]],
    [" acme/widgets/ ", ["acme/widgets"]],
    ["https://git.example.com/acme/widgets", ["acme/widgets", "--api-url", "https://git.example.com/api/v3"]],
    ["https://acme.ghe.com/acme/widgets", ["acme/widgets", "--api-url", "https://api.acme.ghe.com"]],
  ])("corrects %s", (given, corrected) => {
    expect(() => checkRepository(given)).toThrow(expect.objectContaining({ corrected }));
  });

  it.each(["", "acme", "acme/..", "../widgets", "a/b/c", "acme/wid gets", "acme/w?x=1", "acme/w\n"])(
    "refuses %j",
    (name) => {
      expect(() => github(name)).toThrow(expect.objectContaining({ code: "ERR_BAD_ARGUMENT" }));
    },
  );
});

it("sends a token to no other origin, whatever a redirect or Link says", async () => {
  const { sync, server } = await setUp(adapter);
  const other = await startGitHub();
  onTestFinished(() => other.close());
  const elsewhere = `${other.origin}/repos/acme/widgets/issues`;
  server.inject({ match: "state=open", status: 301, headers: { location: elsewhere } });
  await expect(sync()).rejects.toMatchObject({ code: "ERR_FOREIGN_ORIGIN" });
  const link = server.inject({ match: "state=open", headers: { link: `<${elsewhere}?page=2>; rel="next"` } });
  expect([(await sync()).state, link.hits]).toEqual(["complete", 1]);
  expect(other.log.connections).toBe(0);
});

it("asks nobody when --api-url was forgotten", async () => {
  const { sync, server } = await setUp(adapter);
  await sync();
  const asked = [];
  const transport = (url) => Promise.reject(new Error(asked.push(url)));
  await expect(sync({ apiUrl: undefined, transport })).rejects.toMatchObject({
    hint: `Add: --api-url ${server.apiUrl}`,
  });
  expect(asked).toEqual([]);
});

it.each([
  [true, {}],
  [true, { api_url: "https://api.github.com", authenticated: false }],
  [false, { authenticated: true }],
  [false, { api_url: "https://git.example.com/api/v3" }],
  [false, { api_url: "https://api.github.com", former_api_url: "https://git.example.com/api/v3" }],
  [false, { provider: "gitlab" }],
])("known to be public is %s for %j", (expected, fields) => {
  expect(isKnownPublic({ provider: "github", ...fields })).toBe(expected);
});

it.each(["acme", people.maintainer])(
  "lists the repositories of %s, private ones with a token",
  async (owner) => {
    const { server } = await setUp(adapter, {});
    server.addProject(`${owner}/open`);
    server.addProject(`${owner}/secret`, { private: true });
    const names = async (token) => {
      const account = new GitHubAccount({
        token,
        apiUrl: server.apiUrl,
        transport: httpsTransport({ ca: server.ca }),
      });
      return (await listRepositories(owner, account))
        .map(({ name }) => name.split("/")[1])
        .filter((name) => name !== "widgets")
        .sort();
    };
    expect([await names(), await names(server.token)]).toEqual([["open"], ["open", "secret"]]);
  },
);
