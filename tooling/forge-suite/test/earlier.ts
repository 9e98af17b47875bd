import { cpSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { earlierPath, forgetEarlier, lockMirror, readEarlier } from "@x/mirror";
import { HOUR, people } from "@x/test-forge";
import { expect, it } from "vitest";
import { setUp } from "./world.js";

const DETAIL = /\/(issues|pulls|merge_requests)\/\d/;

export function earlier(adapter) {
  async function setUpTexts() {
    const world = await setUp(adapter, {});
    const { project, dir, kindOf } = world;
    const issue = project.openIssue({ title: "First title", body: "First body" });
    const comment = project.comment(issue, "First words", { by: people.reviewer });
    const keyOf = (item) => ({ kind: kindOf(item), number: item.number });
    const kept = (item) =>
      readEarlier(dir, keyOf(item)).map(({ type, change, text }) => [type, change, text]);
    return { ...world, issue, comment, keyOf, kept };
  }

  it("keeps a title, a body and a comment that are edited, with their author and dates", async () => {
    const { sync, project, dir, clock, issue, comment, keyOf, kept, expectMirrored } = await setUpTexts();
    const written = new Date(clock.now()).toISOString();
    await sync();
    project.retitle(issue, "Second title");
    project.editBody(issue, "Second body");
    project.editComment(issue, comment, "Second words");
    await sync();
    expectMirrored();
    expect(kept(issue)).toEqual([
      ["title", "edited", "First title"],
      ["body", "edited", "First body"],
      ["comment", "edited", "First words"],
    ]);
    const saved = readEarlier(dir, keyOf(issue)).at(-1);
    expect(saved).toMatchObject({ author: people.reviewer, created_at: written, updated_at: written });
    expect(Date.parse(saved.noticed_at)).toBe(clock.now());
  });

  it("keeps deleted comments, and edited reviews and code comments", async () => {
    const { sync, project, issue, comment, kept } = await setUpTexts();
    const review = project.openReview();
    const verdict = project.review(review, "commented", { body: "First verdict", by: people.reviewer });
    const remark = project.reviewComment(review, "First remark");
    await sync();
    project.deleteComment(issue, comment);
    project.editReview(review, verdict, "Second verdict");
    project.editComment(review, remark, "Second remark");
    await sync({ reconcile: true });
    expect(kept(issue)).toEqual([["comment", "deleted", "First words"]]);
    expect(kept(review)).toContainEqual(["code_comment", "edited", "First remark"]);
    expect(kept(review)).toContainEqual([expect.any(String), "edited", "First verdict"]);
    expect(kept(review)).toHaveLength(2);
  });

  it("keeps nothing for a reaction, a label, a new comment or closing", async () => {
    const { sync, project, issue, comment, files } = await setUpTexts();
    await sync();
    project.react(issue, comment);
    project.label(issue, "bug");
    project.comment(issue, "More");
    project.close(issue);
    await sync();
    expect(files().filter((path) => path.includes("earlier"))).toEqual([]);
  });

  it.each([
    ["edited", (project, issue) => project.editBody(issue, "Second body")],
    ["deleted", (project, issue) => project.delete(issue)],
  ])("keeps a body that only a list row held when it was %s", async (change, act) => {
    const { sync, project, server, issue, kept } = await setUpTexts();
    server.inject({ match: DETAIL, status: 429, headers: { "retry-after": "1800" }, times: Infinity });
    expect((await sync()).state).toBe("partial");
    server.clearFaults();
    act(project, issue);
    await sync({ afterMs: HOUR, reconcile: true });
    expect(kept(issue)).toContainEqual(["body", change, "First body"]);
  });

  it("keeps each text once when the run that saved it is repeated", async () => {
    const { sync, project, dir, issue, comment, keyOf, kept, killPoint, scratch } = await setUpTexts();
    await sync();
    project.editComment(issue, comment, "Second words");
    const rewind = killPoint();
    await sync();
    // As if killed between saving the text and replacing its file.
    cpSync(join(dir, earlierPath(keyOf(issue))), join(scratch, "killed", earlierPath(keyOf(issue))));
    rewind();
    await sync();
    expect(kept(issue)).toEqual([["comment", "edited", "First words"]]);
  });

  it("sets a damaged file of earlier texts aside, and a deep check finds it", async () => {
    const { sync, project, dir, issue, comment, keyOf, kept, status, everything } = await setUpTexts();
    await sync();
    project.editComment(issue, comment, "Second words");
    await sync();
    const path = earlierPath(keyOf(issue));
    truncateSync(join(dir, path), readFileSync(join(dir, path)).length - 4);
    expect(status({ deep: true }).problems).toEqual([{ path, problem: "unreadable", irreplaceable: true }]);
    project.editComment(issue, comment, "Third words");
    await sync();
    expect(kept(issue)).toEqual([["comment", "edited", "Second words"]]);
    expect(everything()).toContain("First words");
  });

  it("leaves no copy of an earlier text to be published, and leaves other people's same words alone", async () => {
    const { sync, project, server, snapshot, read, kindOf } = await setUp(adapter, {});
    const referred = project.openIssue();
    const body = `Withdrawn, see #${referred.number}`;
    const [review, twin] = [project.openReview({ body }), project.openIssue({ body })];
    const comment = project.comment(review, "Withdrawn too");
    project.crossReference(referred, review);
    project.comment(review, `See #${twin.number}`);
    await sync();
    await sync();
    project.editBody(review, "Second body");
    project.deleteComment(review, comment);
    // These files keep their earlier content, which repeats the comments or the description.
    server.inject({
      match: new RegExp(`/${review.number}/(timeline|changes)`),
      status: 403,
      times: Infinity,
    });
    await sync();
    const holders = Object.entries(snapshot()).filter(([, content]) => content.includes("Withdrawn"));
    const twinFile = `${twin.dir}/${kindOf(twin).files[0]}`;
    expect(holders.map(([path]) => path)).toEqual([twinFile, "open-issues.json"]);
    expect(Object.values(read(twinFile))).toContain(body);
  });

  it("takes the copies out in the next run if it was killed before it got to them", async () => {
    const { sync, project, dir, scratch, snapshot, manifest } = await setUp(adapter, {});
    const referred = project.openIssue();
    const issue = project.openIssue({ body: `Withdrawn, see #${referred.number}` });
    project.crossReference(referred, issue);
    await sync();
    await sync();
    cpSync(join(dir, referred.dir), join(scratch, "referred"), { recursive: true });
    project.editBody(issue, "Second body");
    await sync();
    cpSync(join(scratch, "referred"), join(dir, referred.dir), { recursive: true });
    writeFileSync(
      join(dir, "manifest.json"),
      JSON.stringify({ ...manifest(), state: "partial", finished_at: null }),
    );
    await sync();
    expect(Object.values(snapshot()).join()).not.toContain("Withdrawn");
  });

  it("forgets an item's earlier texts everywhere in the mirror, and no other's", async () => {
    const { sync, project, dir, forge, issue, comment, keyOf, kept, everything } = await setUpTexts();
    const others = Array.from({ length: 10 }, () => project.openIssue({ body: "Another body" }));
    // A closed item is not fetched again, and its timeline can hold a copy of the item that refers to it.
    const referred = project.openIssue();
    project.crossReference(referred, issue);
    await sync();
    project.close(referred);
    await sync();
    project.editBody(issue, "Second body");
    project.editComment(issue, comment, "Second words");
    others.forEach((other) => project.editBody(other, "New"));
    await sync();
    const store = await lockMirror(dir);
    expect(
      await forgetEarlier(store, forge().normaliser, keyOf(issue)).finally(() => store.close()),
    ).toHaveLength(2);
    await sync({ reconcile: true });
    expect(everything()).not.toMatch(/First (body|words)/);
    expect(kept(others.at(-1))).toEqual([["body", "edited", "Another body"]]);
    expect(readdirSync(join(dir, ".forge-sync/earlier/issues"))).toHaveLength(10);
  });
}
