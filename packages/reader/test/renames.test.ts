import { locate, show } from "@x/briefing";
import { describe, expect, test } from "vitest";
import { FORGES, setUp } from "./setup.js";

/** Every address in the forge's JSON for an item that is that of the item or of a comment on it. */
function addressesOf(project, { kind, number }) {
  const { provider, apiUrl } = project.forge;
  // The real GitHub's API has a host of its own.
  const apiRoot = provider === "github" ? "https://api.github.example" : apiUrl;
  const json = JSON.stringify(project.expectedBundle(kind, number)).replaceAll(apiUrl, apiRoot);
  const ofItem = new RegExp(`/(issues|pulls?|merge_requests)/${number}\\b`);
  return [...new Set(json.match(/(?<=")https:[^"]+/g))].filter((url) => ofItem.test(url));
}

describe.each(FORGES)("on %s", (provider) => {
  async function setUpRenamed(path) {
    const world = await setUp(provider);
    const { project, sync } = world;
    const refs = [project.openIssue({ title: "Quiet" }), project.openIssue({ title: "Busy" })];
    refs.push(project.openReview({ title: "Reviewed" }));
    for (const ref of refs) project.comment(ref);
    project.reviewComment(refs[2]);
    project.approve(refs[2]);
    world.clock.advance(3_600_000);
    await sync();
    const old = refs.map((ref) => addressesOf(project, ref));
    project.rename(path);
    project.comment(refs[1], "Said under the new name.");
    await sync();
    const addresses = refs.map((ref, at) => [...old[at], ...addressesOf(project, ref)]);
    return { ...world, refs, addresses };
  }

  test.each(["acme/gadgets", "other/widgets"])(
    "old and new addresses lead to their items in %s",
    async (path) => {
      const { open, addresses } = await setUpRenamed(path);
      for (const [at, title] of ["Quiet", "Busy", "Reviewed"].entries()) {
        for (const name of ["acme/widgets", path]) expect(addresses[at].join()).toContain(`/${name}/`);
        for (const address of addresses[at]) expect(show(open(), address).title, address).toBe(title);
      }
      for (const name of ["acme/widgets", path]) expect(show(open(), `${name}#2`).title).toBe("Busy");
      const [address] = addresses[0].filter((url) => url.includes("acme/widgets"));
      expect(() => show(open(), address.replace("widgets", "tools"))).toThrow(/No mirror is called/);
    },
  );

  test("a comment's address, pasted into the reader's search, leads to that comment", async () => {
    const { open, start, refs, pathOf } = await setUpRenamed("acme/gadgets");
    const reader = await start();
    const { conversation } = show(open(), `!${refs[2].number}`);
    const said = conversation.filter(
      ({ type, url, verdict }) => url && (type === "comment" || verdict === "approved"),
    );
    expect(said.length).toBeGreaterThan(1);
    const page = await reader.page(pathOf(refs[2]));
    for (const { url } of said) {
      const { hash } = new URL(url);
      expect(page).toContain(` id="${hash.slice(1)}"`);
      for (const q of [url, url.replace("widgets", "gadgets")]) {
        const { headers } = await reader.get(`search?${new URLSearchParams({ q })}`, { redirect: "manual" });
        expect(headers.get("location")).toMatch(new RegExp(`/${refs[2].number}${hash}$`));
      }
    }
  });

  test("a name is remembered after the last address with it has been renewed", async () => {
    const { project, sync, open } = await setUp(provider);
    const issue = project.openIssue({ title: "Followed" });
    const addresses = [];
    for (const name of ["acme/first", "acme/second", "other/third"]) {
      project.rename(name);
      await sync({ reconcile: "full" });
      addresses.push(...addressesOf(project, issue));
    }
    for (const address of addresses) expect(show(open(), address).title, address).toBe("Followed");
  });

  test("the new name is known though the mirror is still synced by the old one", async () => {
    const { project, sync, open, clock } = await setUp(provider);
    const issue = project.openIssue({ title: "Untouched" });
    clock.advance(3_600_000);
    await sync();
    project.rename("acme/gadgets");
    // An idle run on GitHub does not ask about the repository, so this takes a change.
    if (provider === "github") project.close(project.openIssue());
    await sync({ name: "acme/widgets" });
    for (const address of addressesOf(project, issue))
      expect(show(open(), address).title, address).toBe("Untouched");
  });

  test("a project that has taken the old name gets its addresses", async () => {
    const { open, addresses } = await setUpRenamed("acme/gadgets");
    const successor = await setUp(provider);
    successor.project.openIssue();
    await successor.sync();
    const address = show(successor.open(), "1").url;
    expect(addresses[0]).toContain(address);
    expect(locate([open(), successor.open()], address).mirror.dir).toBe(successor.dir);
  });
});
