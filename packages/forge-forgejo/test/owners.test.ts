import { httpsTransport } from "@x/forge-http";
import { startForgejo } from "@x/test-forge";
import { describe, expect, it, onTestFinished } from "vitest";
import { ForgejoAccount, listRepositories } from "../src/index.js";

async function setUp(options, scopes = ["read:issue", "read:repository"]) {
  const server = await startForgejo({ maxItems: 2, ...options });
  onTestFinished(() => server.close());
  const account = new ForgejoAccount(server.hostname, {
    token: server.addScopedToken(...scopes),
    apiUrl: server.apiUrl,
    transport: httpsTransport({ ca: server.ca }),
  });
  const list = async (owner) => (await listRepositories(owner, account)).map(({ name }) => name);
  return { server, list };
}

describe.each([
  ["a public owner", {}, "public"],
  ["a limited owner", { flavour: "gitea" }, "limited"],
  ["a private owner", { subPath: "/git" }, "private"],
  ["a server that demands a login", { requiresSignIn: true }, "public"],
])("with the documented scopes and %s", (_name, options, visibility) => {
  it.each(["acme", "Acme"])("lists all the repositories of %s, and nobody else's", async (owner) => {
    const { server, list } = await setUp(options);
    for (const name of ["a", "b", "c"]) server.addProject(`acme-labs/${name}`);
    const names = ["widgets", "tools", "secrets"].map((name) => `${owner}/${name}`);
    for (const name of names)
      server.addProject(name, { private: name.endsWith("secrets") }).ownerVisibility = visibility;
    expect(await list("ACME")).toEqual(names);
  });

  it("says that it cannot find an owner who does not exist", async () => {
    const { server, list } = await setUp(options);
    server.addProject("acme-labs/a");
    await expect(list("acme")).rejects.toMatchObject({
      code: "ERR_NO_ACCESS",
      message: expect.stringContaining("Cannot find acme"),
    });
  });
});

it("does not search with a token that has read:user", async () => {
  const { server, list } = await setUp({}, ["read:user", "read:repository"]);
  server.addProject("acme/widgets");
  expect(await list("acme")).toEqual(["acme/widgets"]);
  expect(server.log.matching("search")).toEqual([]);
});

it("does not look through all the repositories of a large server", async () => {
  const { server, list } = await setUp({});
  for (const name of ["a", "b", "c"]) server.addProject(`other/${name}`);
  server.inject({ match: "search?limit", headers: { "x-total-count": "300000" }, times: Infinity });
  await expect(list("acme")).rejects.toMatchObject({ hint: expect.stringContaining("read:user") });
  expect(server.log.matching("search?limit")).toHaveLength(1);
});
