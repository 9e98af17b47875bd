import { existsSync } from "node:fs";
import { join } from "node:path";
import { people } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { PROVIDERS, setUp } from "./setup.js";

/** Each makes the target unfit, and gives words of the refusal. */
const UNFIT = {
  "an issue": ({ copy }) => copy.openIssue() && "in use",
  "a closed review": ({ copy }) => copy.close(copy.openReview()) ?? "in use",
  "a release": ({ copy }) => copy.addRelease("v0") && "has releases",
  "a README": ({ copy }) => copy.code.add("main", { "README.md": "Hello.\n" }) && "refs/heads/main",
  "a wiki": ({ copy }) =>
    ["one", "two"].map((text) => copy.wiki.add("main", { "Home.md": text })) && "wiki of its own",
  "no issues": ({ copy }) => copy.disable("issues") ?? "issues turned off",
  "no reviews": ({ copy }) => copy.disable("reviews") ?? "reviews turned off",
  "an archive's flag": ({ copy }) => Object.assign(copy.options, { archived: true }) && "read-only",
  "another mirror's restore": async ({ forge, sync, root, restore, server }) => {
    forge.addProject("acme/other").openIssue();
    await sync({ name: "acme/other", into: join(root, "other"), code: false });
    await restore({ dir: join(root, "other") });
    server.log.clear();
    return "in use";
  },
};

describe.each(PROVIDERS)("a target on %s", (to) => {
  async function mirrored(options) {
    const world = await setUp("github", to, options);
    const { project, sync } = world;
    project.wiki.add("main", { "Home.md": "Welcome.\n" });
    project.openReviewOf(project.code.commit(project.code.add("main", { f: "one\n" }), { f: "two\n" }));
    await sync();
    const expectUntouched = () => {
      expect(world.writes()).toEqual([]);
      expect(existsSync(join(world.dir, ".forge-sync/restores"))).toBe(false);
    };
    return { ...world, expectUntouched };
  }

  it.each(Object.keys(UNFIT))("is refused if it has %s", async (name) => {
    const world = await mirrored();
    const words = await UNFIT[name](world);
    for (const action of [world.plan, world.restore])
      await expect(action()).rejects.toMatchObject({
        code: "ERR_BAD_TARGET",
        message: expect.stringContaining(words),
      });
    world.expectUntouched();
  });

  it("is refused if it has come into use since a run that made nothing", async () => {
    const { restore, server, copy } = await mirrored();
    const fault = server.inject({ match: "receive-pack", status: 403, times: Infinity });
    await expect(restore()).rejects.toMatchObject({ hint: expect.stringContaining("token may write code") });
    fault.remove();
    copy.code.add("main", { "README.md": "Hello.\n" });
    await expect(restore()).rejects.toMatchObject({ code: "ERR_BAD_TARGET" });
  });

  it("has no file added to a release of its own", async () => {
    const { project, sync, restore, copy } = await mirrored();
    await restore();
    project.code.setRef("refs/tags/v1", project.code.git(["rev-parse", "main"]));
    project.addReleaseFile(project.addRelease("v1"), "file.txt", "The content.");
    await sync({ reconcile: true });
    const { files } = copy.addRelease("v1");
    expect((await restore()).refused).toContainEqual(expect.stringContaining("another release of that tag"));
    expect(files).toEqual([]);
  });

  it.each([
    [{}, { everything: true }],
    [{ everything: true }, {}],
  ])("is refused if it was begun with %j and should go on with %j", async (first, second) => {
    const { restore, check, copy } = await mirrored();
    if (to === "github") copy.wiki.add("main", { "Home.md": "A first page.\n" });
    await restore(first);
    await expect(restore(second)).rejects.toThrow(/was begun with(out)? --everything/);
    expect((await check(second)).problems).toEqual([]);
  });

  it("goes on without the code if it was begun so", async () => {
    const { restore, check, copy } = await mirrored();
    if (to === "github") copy.wiki.add("main", { "Home.md": "A first page.\n" });
    await restore({ code: false });
    expect(await restore()).toMatchObject({ writes: 0, refused: [], check: { problems: [] } });
    expect(await check()).toMatchObject({
      problems: [],
      gaps: [expect.stringContaining("begun without code")],
    });
  });

  it("is refused if it is public, unless everybody may see all", async () => {
    const { plan, restore, expectUntouched } = await mirrored({ isPrivate: false });
    for (const options of [{}, { mayBePublic: true, everything: true }])
      await expect(restore(options)).rejects.toMatchObject({ code: "ERR_NOT_PUBLIC" });
    expect(await plan({ mayBePublic: true })).toMatchObject({
      counts: { reviews: 1 },
      hasCode: true,
      hasWiki: true,
      warnings: expect.arrayContaining([expect.stringContaining("watch the target")]),
    });
    expectUntouched();
  });

  it("is refused if it is the mirror's source and has items, and taken once it is made anew", async () => {
    const { project, forge, sync, restore } = await setUp(to, to);
    project.openIssue();
    await sync();
    const options = {
      address: `${forge.origin}/acme/widgets`,
      access: { token: forge.token, apiUrl: forge.apiUrl },
      mayBePublic: true,
    };
    await expect(restore(options)).rejects.toThrow("the project that this mirror was made from");
    const successor = project.replace();
    expect((await restore(options)).check.problems).toEqual([]);
    expect(successor.all).toHaveLength(1);
  });

  it("is found from its address as people paste it, and a wrong address or token is named", async () => {
    const { plan, server } = await mirrored();
    for (const address of [
      `${server.origin}/new/home.git`,
      ` ${server.host}/NEW/home/ `,
      `${server.origin}/new/home?tab=readme#top`,
    ])
      expect((await plan({ address })).url).toMatch(/\/new\/home$/);
    const failures = [
      [{ address: `${server.origin}/new/other` }, "ERR_BAD_TARGET"],
      [{ access: { token: server.addToken(people.newcomer) } }, "ERR_BAD_TARGET"],
      [{ access: { token: "wrong" } }, "ERR_NO_ACCESS"],
      [{ address: `${server.origin}/new` }, "ERR_BAD_ARGUMENT"],
      [{ address: `https://me:secret@${server.host}/new/home` }, "ERR_BAD_ARGUMENT"],
    ];
    for (const [options, code] of failures)
      await expect(plan(options), JSON.stringify(options)).rejects.toMatchObject({ code });
  });
});

it("does not call a GitLab project private that every account can see", async () => {
  const { project, sync, restore, server, copy } = await setUp("github", "gitlab");
  project.openIssue();
  await sync();
  server.inject({
    match: "new%2Fhome",
    body: { id: copy.id, path_with_namespace: copy.path, web_url: copy.webUrl, visibility: "internal" },
  });
  await expect(restore()).rejects.toMatchObject({ code: "ERR_NOT_PUBLIC" });
});
