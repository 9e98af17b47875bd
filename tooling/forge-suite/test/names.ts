import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { earlierPath, forgetEarlier, lockMirror, readEarlier, withKeptNames } from "@x/mirror";
import { HOUR, people, renameAccount } from "@x/test-forge";
import { expect, it } from "vitest";
import { setUp } from "./world.js";

const by = "sample-leaver";
const DETAIL = /\/(issues|pulls|merge_requests)\/\d/;

const acting = (act) => (project) => {
  const review = project.openReview({ by: people.contributor });
  act(project, review);
  return review;
};
const authorsOf = (isWanted) => (item) => item.entries.filter(isWanted).map(({ author }) => author?.login);
const targetsOf = (action) => (item) =>
  item.entries.filter((entry) => entry.action === action).flatMap(({ targets }) => targets);

/** Each place where a person can stand: how they get there, and who the model says is there. */
const PLACES = {
  "the author of an issue": [(project) => project.openIssue({ by }), (item) => [item.author?.login]],
  "the author of a review": [(project) => project.openReview({ by }), (item) => [item.author?.login]],
  "a commenter": [
    acting((project, review) => project.comment(review, "Words", { by })),
    authorsOf(({ body }) => body === "Words"),
  ],
  "an approver who wrote nothing": [
    acting((project, review) => project.approve(review, { by, body: "" })),
    authorsOf(({ type }) => type === "review"),
  ],
  "a commenter on code": [
    acting((project, review) => project.reviewComment(review, "Why?", { by })),
    authorsOf(({ thread }) => thread),
  ],
  "the resolver of a thread": [
    acting((project, review) => project.resolveThread(review, project.reviewComment(review), { by })),
    (item) => item.entries.flatMap(({ thread }) => (thread ? [thread.resolved_by?.login] : [])),
  ],
  "the author of an event": [
    acting((project, review) => project.close(review, { by })),
    authorsOf(({ action }) => action === "closed"),
  ],
  "the merger": [
    acting((project, review) => project.merge(review, { by })),
    (item) => [item.proposal.merged_by?.login],
  ],
  "the person whom an event assigned": [
    acting((project, review) => project.assign(review, by)),
    targetsOf("assigned"),
  ],
  "the person whom an event asked for a review": [
    acting((project, review) => project.requestReview(review, by)),
    targetsOf("review_requested"),
  ],
  "an assignee": [acting((project, review) => project.assign(review, by, { by })), (item) => item.assignees],
  "an awaited reviewer": [
    acting((project, review) => project.requestReview(review, by, { by })),
    (item) => item.proposal.awaited,
  ],
};

export function names(adapter) {
  async function setUpNames() {
    const world = await setUp(adapter, {});
    const { project, dir, kindOf, forge, read } = world;
    const keyOf = (item) => ({ kind: kindOf(item), number: item.number });
    const kept = (item) => readEarlier(dir, keyOf(item));

    function model(item) {
      const file = (name) =>
        existsSync(join(dir, item.dir, name)) ? read(`${item.dir}/${name}`) : undefined;
      return forge().normaliser.item(kindOf(item), file(kindOf(item).files[0]), file);
    }

    /** No `updated_at` moves when an account changes, so only another change brings the news. */
    async function touchAndSync(...items) {
      world.clock.advance(HOUR);
      for (const item of items) project.comment(item, "Later", { by: people.maintainer });
      await world.sync();
    }

    /** One item for each place. They are mirrored while they are open, since GitHub's closed ones need not be. */
    async function fillPlaces() {
      const places = Object.entries(PLACES).map(([place, [enter, whoIn]]) => ({
        place,
        whoIn,
        item: enter(project),
      }));
      await world.sync({ closed: true });
      const items = places.map(({ item }) => item);
      await touchAndSync(...items);
      const whoStands = (view) =>
        Object.fromEntries(places.map(({ place, whoIn, item }) => [place, whoIn(view(item))]));
      return { items, whoStands };
    }
    const named = (item) => withKeptNames(model(item), kept(item));
    return { ...world, keyOf, kept, model, named, touchAndSync, fillPlaces };
  }
  const everywhere = (login) => Object.fromEntries(Object.keys(PLACES).map((place) => [place, [login]]));

  it("keeps a deleted account's name in every place where it stood, once", async () => {
    const { server, model, named, kept, touchAndSync, fillPlaces } = await setUpNames();
    const { items, whoStands } = await fillPlaces();
    expect(whoStands(model)).toEqual(everywhere(by));
    server.deleteAccount(by);
    await touchAndSync(...items);
    expect(whoStands(named)).toEqual(everywhere(by));
    expect(model(items[0]).author?.login ?? "ghost").toBe("ghost");
    const first = items.map(kept);
    expect(new Set(first.flat().map(({ type, text }) => `${type} ${text}`))).toEqual(new Set([`name ${by}`]));
    await touchAndSync(...items);
    expect(items.map(kept)).toEqual(first);
  });

  it("takes neither a renamed account nor one that was unassigned for a deleted one", async () => {
    const { project, model, files, touchAndSync, fillPlaces } = await setUpNames();
    const issue = project.openIssue();
    project.assign(issue, people.newcomer);
    const { items, whoStands } = await fillPlaces();
    renameAccount(project, by, "sample-renamed");
    project.unassign(issue, people.newcomer);
    await touchAndSync(issue, ...items);
    expect(whoStands(model)["a commenter"]).toEqual(["sample-renamed"]);
    expect(files().filter((path) => path.includes("earlier"))).toEqual([]);
  });

  it("tells two deleted accounts apart that acted in the same second", async () => {
    const { project, server, sync, named, touchAndSync } = await setUpNames();
    const issue = project.openIssue();
    const logins = [by, people.maintainer, people.newcomer];
    for (const login of logins) project.label(issue, `from ${login}`, { by: login });
    await sync();
    for (const login of [people.newcomer, by]) {
      server.deleteAccount(login);
      await touchAndSync(issue);
    }
    expect(authorsOf(({ action }) => action === "labelled")(named(issue))).toEqual(logins);
  });

  it("keeps a name that only a list row held", async () => {
    const { project, server, sync, named, touchAndSync } = await setUpNames();
    const issue = project.openIssue({ by });
    server.inject({ match: DETAIL, status: 429, headers: { "retry-after": "1800" }, times: Infinity });
    expect((await sync()).state).toBe("partial");
    server.clearFaults();
    server.deleteAccount(by);
    await touchAndSync(issue);
    expect(named(issue).author).toEqual({ login: by, role: "other", deleted: true });
  });

  it("keeps a name once when the run that saved it is killed and repeated", async () => {
    const { project, server, sync, dir, scratch, keyOf, kept, killPoint, touchAndSync } = await setUpNames();
    const issue = project.openIssue({ by });
    await sync();
    server.deleteAccount(by);
    const rewind = killPoint();
    await touchAndSync(issue);
    // As if killed between saving the name and replacing the file that held it.
    const path = earlierPath(keyOf(issue));
    cpSync(join(dir, path), join(scratch, "killed", path));
    rewind();
    await sync();
    expect(kept(issue)).toMatchObject([{ id: "author", type: "name", text: by, change: "deleted" }]);
  });

  it("drops a kept name when the forge gives it again", async () => {
    const { project, sync, kept, touchAndSync } = await setUpNames();
    const issue = project.openIssue({ by });
    await sync();
    project.forge.deleteAccount("sample-nobody");
    renameAccount(project, by, "sample-nobody");
    await touchAndSync(issue);
    expect(kept(issue)).toHaveLength(1);
    renameAccount(project, "sample-nobody", by);
    await touchAndSync(issue);
    expect(kept(issue)).toEqual([]);
  });

  it("holds a kept name only among the earlier texts, and forgets it for good", async () => {
    const { project, server, sync, dir, forge, files, keyOf, touchAndSync } = await setUpNames();
    const holders = () => files().filter((path) => readFileSync(join(dir, path), "utf8").includes(by));
    const issue = project.openIssue({ by });
    project.comment(issue, "Words", { by });
    project.label(issue, "bug", { by });
    await sync();
    server.deleteAccount(by);
    await touchAndSync(issue);
    expect(holders().filter((path) => !path.startsWith(".forge-sync/"))).toEqual([]);
    const store = await lockMirror(dir);
    await forgetEarlier(store, forge().normaliser, keyOf(issue)).finally(() => store.close());
    expect(holders()).toEqual([]);
    await sync({ reconcile: true });
    expect(holders()).toEqual([]);
  });
}
