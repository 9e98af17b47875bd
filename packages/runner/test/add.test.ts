import { mkdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, setEnv } from "@x/test-kit";
import { describe, expect, test } from "vitest";
import { needsSync, syncAll } from "../src/index.js";
import { SERVERS, setUpAdd } from "./add-setup.js";

const PAGES = {
  github: ["issues/1#issuecomment-2", "pull/3/files?w=1", "tree/main/src", "discussions/4"],
  gitlab: ["-/issues/1#note_2", "-/merge_requests/3/diffs", "-/work_items/1", "issues/1", "-/tree/main"],
  forgejo: ["issues/1#issuecomment-2", "pulls/3/files", "src/branch/main"],
};
const OWNER_PAGES = {
  github: ["orgs/acme/repositories", "acme?tab=repositories"],
  gitlab: ["groups/acme/-/issues"],
  forgejo: ["org/acme/dashboard", "acme/-/projects"],
};
const ONE_OF_EACH = ["Enterprise Server", "GitLab below a path", "Forgejo on a port"];
const failure = (promise) => promise.then(expect.unreachable, ({ message, hint }) => `${message} ${hint}`);

describe.each(Object.entries(SERVERS))("%s", (server, { kind, root, api }) => {
  const { host, hostname, pathname, port } = new URL(root);

  test("every address of a project gives the same entry, and the token goes to its API alone", async () => {
    const { add, url, name, text, write, requests } = await setUpAdd(server);
    const apiRoute = kind === "gitlab" ? `projects/${encodeURIComponent(name)}` : `repos/${name}/issues/1`;
    // Over ssh, nothing tells the web server's port or path.
    const remotes = [`git@${hostname}:${name}.git`, `ssh://git@${hostname}:2222/${name}.git`];
    const addresses = [
      ...["/", ".git", ".wiki.git", "?tab=readme"].map((end) => url + end),
      ...PAGES[kind].map((page) => `${url}/${page}`),
      ...[` <${url}>\r\n`, url.replace("https://", ""), url.replace("//", "//me:secret@"), `git+${url}.git`],
      ...[url.replace(host, host.toUpperCase()), url.replace("widgets", "Widgets"), `${api}/${apiRoute}`],
      ...(pathname === "/" && !port ? remotes : []),
    ];
    expect((await add(url)).entry).toMatchObject({ provider: kind, project: name });
    const first = text();
    for (const address of addresses) {
      expect((await add(address)).change, address).toBe("none");
      write("");
      await add(address);
      expect(text(), address).toBe(first);
    }
    const withToken = requests.filter(({ hasToken }) => hasToken);
    expect(withToken.filter((each) => !each.url.startsWith(`${api}/`))).toEqual([]);
    const probes = requests.filter((each) => /\/(meta|version)$/.test(each.url));
    expect(probes.filter(({ hasToken }) => hasToken)).toEqual([]);
    expect(probes.length > 0).toBe(hostname === "git.example");
  });

  test("every address of an owner gives a wildcard", async () => {
    const { add, write } = await setUpAdd(server);
    for (const page of ["acme", "acme/", "acme/*", ...OWNER_PAGES[kind]]) {
      write("");
      expect((await add(`${root}/${page}`)).entry.project, page).toBe("acme/*");
    }
  });

  test("learns who I am, syncs into the data directory, and then has nothing left to do", async () => {
    const { add, sync, url, name, forge, home, options, requests } = await setUpAdd(server);
    forge.teams.push("acme/core", "other/core");
    const added = await add(url);
    expect(added.entry.me).toEqual([forge.login, "acme/core"]);
    expect(added.entry.dir).toBe(join(home, ".local/share/forge-sync", host.replace(":", "_"), name));
    expect(needsSync(await add(url), options)).toBe(true);
    expect(await sync(added)).toMatchObject([{ outcome: "complete", items_changed: 1 }]);
    requests.length = 0;
    expect([needsSync(await add(url), options), requests]).toEqual([false, []]);
  });
});

test("a GitLab subgroup is told from a project", async () => {
  const { add, root } = await setUpAdd("GitLab below a path");
  expect((await add(`${root}/acme/tools`)).entry.project).toBe("acme/tools/*");
});

test("an ssh remote of a server on another port or path needs the API's address only once", async () => {
  const { add, api } = await setUpAdd("Gitea below a path");
  const remote = "git@git.example:acme/widgets.git";
  expect(await failure(add(remote))).toContain("--api-url");
  expect((await add(remote, { settings: { tokenEnv: "TOKEN", apiUrl: api } })).change).toBe("added");
  expect((await add(remote)).change).toBe("none");
});

test("in a clone it takes upstream before origin, from any directory inside", async () => {
  const { add, home, url } = await setUpAdd("Codeberg");
  expect(await failure(add())).toContain("is not in a clone");
  git(home, "init", "clone");
  const cwd = join(home, "clone/src");
  mkdirSync(cwd);
  expect(await failure(add(undefined, { cwd }))).toContain("no remote");
  git(cwd, "remote", "add", "origin", "https://codeberg.org/me/fork.git");
  git(cwd, "remote", "add", "upstream", `${url}.git`);
  expect((await add(undefined, { cwd })).entry.project).toBe("acme/widgets");
  expect((await add("./clone")).change).toBe("none");
});

test.each([
  ["acme/widgets", "lacks the server"],
  ["https://git.example:3000/explore", "names no project"],
  ["https://git.example:3000/acme/nothing", "acme/nothing"],
  ["https://other.example/acme/widgets", "does not answer as"],
  ["http://git.example/acme/widgets", "--allow-http"],
  ["ftp://git.example/acme/widgets", "not the address of a forge"],
  ["two words", "not an address"],
])("%s is refused, and nothing is written", async (address, cause) => {
  const { add, text } = await setUpAdd("Forgejo on a port");
  expect(await failure(add(address))).toContain(cause);
  expect(text()).toBeUndefined();
});

test.each([
  ["github.com", (forge) => forge.denied.add("issues"), '"Issues: read"'],
  ["github.com", (forge) => forge.denied.add("pull_requests"), '"Pull requests: read"'],
  [
    "github.com",
    (forge) => forge.inject({ match: "/repos/", status: 404, headers: { "x-oauth-scopes": "gist" } }),
    "the scope repo",
  ],
  [
    "gitlab.com",
    (forge) =>
      forge.inject({
        status: 403,
        body: '{"error":"insufficient_scope","scope":"api read_api"}',
        times: Infinity,
      }),
    "the scope read_api",
  ],
  ["Codeberg", (forge) => setEnv("TOKEN", forge.addScopedToken("read:repository")), "the scope read:issue"],
  ["Codeberg", (forge) => setEnv("TOKEN", forge.addScopedToken("read:issue")), "the scope read:repository"],
])("on %s, a token that lacks something is told what (%#)", async (server, restrict, missing) => {
  const { add, url, forge, text } = await setUpAdd(server);
  restrict(forge);
  expect(await failure(add(url))).toContain(
    `lacks ${missing.startsWith('"') ? "the permission " : ""}${missing}`,
  );
  expect(text()).toBeUndefined();
});

test("a token that may not tell its teams still makes a mirror", async () => {
  const { add, url, forge, notes } = await setUpAdd("github.com");
  forge.denied.add("members");
  expect((await add(url)).entry.me).toEqual([forge.login]);
  expect(notes).toEqual([expect.stringContaining("read:org")]);
});

test("gh's login is used only if the user agrees, and only for a host that it is meant for", async () => {
  const { add, url, home, notes, write } = await setUpAdd("Enterprise Server");
  const script = '#!/bin/sh\n[ "$*" = "auth token --hostname git.example" ] && echo "$TOKEN"\n';
  writeFileSync(join(home, "gh"), script, { mode: 0o700 });
  setEnv("PATH", home);
  async function usesGh(confirm) {
    write("");
    return (await add(url, { settings: {}, confirm })).entry.gh === true;
  }
  expect([await usesGh(), notes]).toEqual([false, [expect.stringContaining("--gh")]]);
  expect([await usesGh(async () => false), await usesGh(async () => true)]).toEqual([false, true]);
  setEnv("GH_ENTERPRISE_TOKEN", "for-the-company");
  setEnv("GH_HOST", "company.example");
  expect(await usesGh(async () => true)).toBe(false);
});

test("a token that belongs to another server, by an entry or by a mirror, is not sent", async () => {
  const { add, sync, remove, url, requests } = await setUpAdd("Enterprise Server");
  const added = await add(url);
  await sync(added);
  requests.length = 0;
  expect(await failure(add("github.com/acme/widgets"))).toContain("was not sent");
  await remove("widgets");
  expect(await failure(add("github.com/acme/widgets", { dir: added.entry.dir }))).toContain(
    "No token was sent",
  );
  expect(requests).toEqual([]);
});

test("takes a relative directory that mkdir made, also through a link, but none that holds other files", async () => {
  const { add, sync, url, home } = await setUpAdd("Codeberg");
  mkdirSync(join(home, "made"), { mode: 0o755 });
  symlinkSync("made", join(home, "link"));
  expect(await failure(add(url, { dir: "." }))).toContain("holds other files");
  const added = await add(url, { dir: "link" });
  expect([added.entry.dir, statSync(added.entry.dir).mode & 0o777]).toEqual([join(home, "made"), 0o700]);
  expect(await sync(added)).toMatchObject([{ outcome: "complete" }]);
  expect(await failure(add(url, { dir: "elsewhere" }))).toContain("already");
});

test("further options go into the entry, but not those for one run or another forge", async () => {
  const { add, url, text } = await setUpAdd("Codeberg");
  await add(url);
  const before = text();
  await add(url, { settings: { everything: true, wait: true, reconcile: true } });
  expect(text()).toBe(`${before}everything = true\n`);
  expect(await failure(add(url, { settings: { gh: true } }))).toContain("--gh is not an option");
});

describe.each(ONE_OF_EACH)("%s", (server) => {
  test("remove takes any name of a mirror, restores the file, and leaves the mirror to be taken up again", async () => {
    const { add, sync, remove, url, name, text, write } = await setUpAdd(server);
    write("# Mine.\r\n");
    const added = await add(url);
    await sync(added);
    for (const given of [name, "Widgets", added.entry.dir, `${url}.git`]) {
      await remove(given);
      expect(text()).toBe("# Mine.\r\n");
      expect((await add(url)).entry.dir).toBe(added.entry.dir);
    }
    expect(await sync(added)).toMatchObject([{ outcome: "complete", items_changed: 0 }]);
    expect(await failure(remove("gadgets"))).toContain("no mirror of that name");
  });

  test("a project that a wildcard keeps is neither added twice nor removed", async () => {
    const { add, sync, remove, root, url, name } = await setUpAdd(server);
    await sync(await add(`${root}/acme`));
    expect(await add(url)).toMatchObject({ change: "none", entry: { project: "acme/*" } });
    expect(await failure(remove(name))).toContain("exclude");
  });

  test("a project that is new to a wildcard joins it, with its login", async () => {
    const { add, sync, root, forge, text, options } = await setUpAdd(server);
    await sync(await add(`${root}/acme`));
    const before = text();
    forge.addProject("acme/new", { private: true });
    const added = await add(`${root}/acme/new`, { settings: {} });
    expect([text(), needsSync(added, options)]).toEqual([before, true]);
    expect(await sync(added)).toContainEqual(
      expect.objectContaining({ dir: added.mirror.dir, outcome: "complete" }),
    );
    expect(await failure(add(`${root}/acme/typo`))).toContain("acme/typo");
  });

  test("an API address without its path is put right by add, and called wrong by a sync", async () => {
    const { add, url, root, api, options } = await setUpAdd(server);
    const { config, entry } = await add(url, { settings: { tokenEnv: "TOKEN", apiUrl: root } });
    expect(entry.apiUrl ?? api).toBe(api);
    const wrong = { ...entry, apiUrl: root };
    const mirrors = [wrong, { ...wrong, project: "other/*", dir: `${entry.dir}-all` }];
    for (const { failure } of await syncAll({ ...config, mirrors }, options)) {
      expect(failure.message).toContain("The API's address is wrong");
      expect(failure.hint).toContain(api);
    }
    const [absent] = await syncAll({ ...config, mirrors: [{ ...entry, project: "acme/nothing" }] }, options);
    expect(absent.failure.message).not.toContain("address is wrong");
  });
});

test("remove does not hand a project to a wildcard that would push it", async () => {
  const { add, remove, root, url, text, write } = await setUpAdd("Codeberg");
  await add(url);
  await add(`${root}/acme`);
  write(`${text()}publish = { remote = "/srv/{name}.git" }\n`);
  expect(await failure(remove("acme/widgets"))).toContain("would be pushed");
});

test.each(["git example", "me@git.example", "git.example?a"])(
  "an entry with the host %s stops no other, can be removed, and still guards against a push",
  async (host) => {
    const { add, remove, url, text, write } = await setUpAdd("Codeberg");
    const mistaken = (project, dir) =>
      `[[mirror]]\nforgejo = "${project}"\nhost = "${host}"\ndir = "~/${dir}"\n`;
    write(mistaken("other/dots", "dots"));
    expect((await add(url)).change).toBe("added");
    expect((await remove("dots")).config.mirrors).toMatchObject([{ project: "acme/widgets" }]);
    write(`${text()}${mistaken("acme/*", "all")}publish = { remote = "/srv/{name}.git" }\n`);
    expect(await failure(remove("widgets"))).toContain("would be pushed");
  },
);

test("one more option for a wildcard's mirror keeps its backup, hooks and conventions", async () => {
  const { add, sync, remove, root, url, text, write } = await setUpAdd("Codeberg");
  const wildcard = await add(`${root}/acme`);
  await sync(wildcard);
  const more =
    'publish = { remote = "~/{name}.git", everything = true }\non_failure = ["a", "b c"]\nmaintainers = "x"';
  write(`on_success = "top"\n${text()}${more}\n`);
  const [before, { mirror }] = [text(), await add(url)];
  expect(mirror).toMatchObject({ project: "acme/widgets", dir: join(wildcard.entry.dir, "widgets") });
  expect((await add(url, { settings: { code: true } })).entry).toEqual({ ...mirror, code: true });
  expect(text().match(/on_success/g)).toHaveLength(1);
  await remove("widgets");
  expect(text()).toBe(before);
});

test("an owner's projects do not go among the mirrors of others", async () => {
  const { add, sync, remove, root, url, forge, text } = await setUpAdd("Codeberg");
  forge.addProject("other/dots");
  await sync(await add(`${root}/other/dots`, { dir: "all/dots" }));
  await sync(await add(url, { dir: "own/widgets" }));
  for (const name of ["dots", "widgets"]) await remove(name);
  expect(await failure(add(`${root}/acme`, { dir: "all" }))).toContain(
    "other/dots, which is not among acme/*",
  );
  expect(text()).toBe("");
  expect((await add(`${root}/acme`, { dir: "own" })).change).toBe("added");
});

test.each(ONE_OF_EACH)("%s takes --closed, and writes it only where it means something", async (server) => {
  const { add, url } = await setUpAdd(server);
  const settings = { tokenEnv: "TOKEN", closed: true };
  expect((await add(url, { settings })).keys.includes("closed")).toBe(SERVERS[server].kind === "github");
  expect((await add(url, { settings })).change).toBe("none");
});
