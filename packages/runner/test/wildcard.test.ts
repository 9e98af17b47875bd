import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readManifest } from "@x/mirror";
import { bareRemote, git, scratch, setEnv } from "@x/test-kit";
import { describe, expect, test } from "vitest";
import { mirrorDirectories, syncAll } from "../src/index.js";
import { wantedProjects } from "../src/schedule/wildcard.js";
import { load, optionsFor, outcomes, setUpMany, startForge } from "./setup.js";

/** A forge, a remote, and a wildcard `acme/*` in `all` that pushes each project to a branch of that remote. */
async function setUpWildcard(provider, names) {
  const forge = await startForge(provider);
  const projects = names.map((name) => forge.addProject(name));
  const [root, remote, options] = [scratch(), bareRemote(), optionsFor(forge)];
  setEnv("TOKEN", forge.token);
  const server = `${provider === "gitlab" ? 'host = "localhost"' : ""}\napi_url = "${forge.apiUrl}"\ntoken_env = "TOKEN"`;
  const entry = (name, dir) => `[[mirror]]\n${provider} = "${name}"\ndir = "${root}/${dir}"\n${server}\n`;
  const publish = `publish = { remote = "${remote}", branch = "{name}", allow_private = true }\n`;
  const configWith = (more) => load(entry("acme/*", "all") + publish + more);
  return {
    ...{ forge, projects, root, entry, configWith, events: options.events },
    run: (more = "") => syncAll(configWith(more), options),
    pushed: () => git(remote, "branch", "--format=%(refname:short)"),
  };
}

test("a wildcard has a subdirectory for each repository, which stays with it through a rename", async () => {
  const { forge, projects, root, run } = await setUpMany({
    "acme/a": { issues: 1 },
    "acme/.github": {},
    "other/c": {},
  });
  const remote = bareRemote();
  const mirrors = {
    "acme/*": `publish = { remote = "${remote}", branch = "m-{name}", allow_private = true }`,
  };
  expect(outcomes(await run(mirrors))).toEqual(["acme/a complete", "acme/.github complete"]);
  projects[0].rename("acme/z");
  const { id } = forge.addProject("acme/a").seed({ issues: 2 });
  expect(await run(mirrors)).toMatchObject([
    { project: "acme/z", dir: join(root, "acme/a"), outcome: "complete" },
    { project: "acme/.github" },
    { project: "acme/a", dir: join(root, `acme/a-${id}`), outcome: "complete", items_changed: 2 },
  ]);
  expect(git(remote, "branch", "--format=%(refname:short)").split("\n")).toEqual([
    "m-.github",
    "m-a",
    `m-a-${id}`,
  ]);
});

test("a wildcard that cannot be listed is one failure", async () => {
  const { run } = await setUpMany({ "acme/a": {} });
  expect(outcomes(await run({ "nobody/*": "", "acme/a": "" }))).toEqual([
    "nobody/* failed",
    "acme/a complete",
  ]);
});

test("a GitLab wildcard takes in subgroups", async () => {
  const forge = await startForge("gitlab");
  for (const name of ["acme/a", "acme/tools/a"]) forge.addProject(name).seed({ issues: 1 });
  const root = scratch();
  setEnv("TOKEN", forge.token);
  const config = load(
    `[[mirror]]\ngitlab = "acme/*"\nhost = "localhost"\ndir = "${root}/all"\ntoken_env = "TOKEN"\napi_url = "${forge.apiUrl}"`,
  );
  await syncAll(config, optionsFor(forge));
  expect(readManifest(join(root, "all/tools--a"))).toMatchObject({
    identity: "localhost/acme/tools/a",
    state: "complete",
  });
  expect(readdirSync(join(root, "all"))).toEqual(["a", "tools--a"]);
});

test.each([
  ["legacy-*", "Legacy-ui tools/legacy-db"],
  ["acme/legacy-*", "Legacy-ui"],
  ["a*", "api"],
  ["*git*", ".github"],
  ["{api,web}", "api tools/deep/web"],
  ["tools", "tools/legacy-db tools/deep/web"],
  ["tools/", "tools/legacy-db tools/deep/web"],
  ["tools/*", "tools/legacy-db tools/deep/web"],
  ["ACME/tools/deep/**", "tools/deep/web"],
  ["ap", ""],
])("exclude = %j leaves out %j", (glob, expected) => {
  const names = ["api", "Legacy-ui", ".github", "tools/legacy-db", "tools/deep/web"];
  const projects = names.map((name, id) => ({ id, name: `acme/${name}` }));
  const kept = wantedProjects({ project: "acme/*", exclude: [glob] }, projects).map(({ id }) => id);
  expect(names.filter((_name, id) => !kept.includes(id)).join(" ")).toBe(expected);
});

describe.each(["github", "gitlab"])("on %s", (provider) => {
  test("forks and archived projects are taken unless they are turned off", async () => {
    const { forge, run } = await setUpWildcard(provider, ["acme/plain"]);
    forge.addProject("acme/fork", { fork: true });
    forge.addProject("acme/old", { archived: true });
    const synced = async (lines) => (await run(lines)).map(({ project }) => project.slice(5)).join(" ");
    expect(await synced('forks = false\nexclude = ["pla*"]')).toBe("old");
    expect(await synced("archived = false")).toBe("plain fork");
    expect(await synced("")).toBe("plain fork old");
  });

  test("an entry of its own takes a project out, wherever its directory is and in any letter case", async () => {
    const names = ["acme/open", "acme/below", "acme/deep", "acme/apart"];
    const { root, entry, run, pushed } = await setUpWildcard(provider, names);
    const own =
      entry("acme/Below", "all/kept") + entry("acme/deep", "all/open/deep") + entry("ACME/apart", "apart");
    const results = await run(own);
    expect(results.map(({ outcome }) => outcome)).toEqual(Array(4).fill("complete"));
    expect(pushed()).toMatch(/^open-\d+$/);
    expect(readdirSync(join(root, "all"))).toEqual(["kept", "open", pushed()]);
  });

  test("also under an earlier name, whether or not it has been synced under that name", async () => {
    const names = ["acme/synced", "acme/unsynced", "other/moved", "acme/open"];
    const { projects, entry, run, pushed } = await setUpWildcard(provider, names);
    const entries = names.slice(0, 3).map((name, at) => entry(name, `own${at}`));
    projects[1].rename("elsewhere/unsynced");
    await run(entries[0]);
    for (const at of [0, 1, 2]) projects[at].rename(`acme/new${at}`);
    expect(await run(entries.join(""))).toHaveLength(4);
    expect(pushed()).toBe("open");
  });
});

test("nothing is pushed while the forge will not say what became of an entry's name", async () => {
  const { forge, projects, entry, run, pushed, events } = await setUpWildcard("github", ["acme/secret"]);
  projects[0].rename("acme/renamed");
  forge.inject({ match: "/acme/secret", status: 400, times: Infinity });
  expect(await run(entry("acme/secret", "own"))).toMatchObject([{ sync: "complete" }, { sync: "failed" }]);
  expect(pushed()).toBe("");
  expect(events[0].failure.message).toContain("Nothing is pushed");
});

test("an entry for the same name on another server takes nothing out", async () => {
  const { forge, entry, run, pushed } = await setUpWildcard("github", ["acme/a"]);
  const other = await startForge();
  other.addProject("acme/a");
  await run(
    entry("acme/a", "own")
      .replace(forge.apiUrl, other.apiUrl)
      .replace(/token_env.*/, ""),
  );
  expect(pushed()).toBe("a");
});

test("a subgroup's wildcard takes its projects out of the group's", async () => {
  const { entry, run, pushed } = await setUpWildcard("gitlab", ["acme/open", "acme/secret/a"]);
  expect(outcomes(await run(entry("acme/Secret/*", "secret")))).toEqual([
    "acme/open complete",
    "acme/secret/a complete",
  ]);
  expect(pushed()).toBe("open");
});

test("once a project has its own entry, the wildcard's old copy is no longer read", async () => {
  const { root, entry, run, configWith } = await setUpWildcard("github", ["acme/a", "acme/b"]);
  await run();
  await run(entry("acme/a", "own"));
  const dirs = mirrorDirectories(configWith(entry("acme/a", "own"))).map(({ dir }) => dir);
  expect(dirs).toEqual([join(root, "all/b"), join(root, "own")]);
});
