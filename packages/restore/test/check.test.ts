// Every way in which a restored project can be wrong is named.
import { describe, expect, it, vi } from "vitest";
import { ATTACH, PROVIDERS, setUp } from "./setup.js";

vi.setConfig({ testTimeout: 120_000 });

const first = { kind: "issue", number: 1 };

/** In this order, each adds one problem. */
const DAMAGE = [
  [
    ({ copy, textsOf }) => copy.deleteComment(first, textsOf(first)[1].id),
    /^#1 \(issues\/1\): the comment by sample-\w+ of 2026-03-02 09:02 UTC \("Second."\) is missing/,
  ],
  [
    ({ copy, textsOf }) =>
      copy.editComment(first, textsOf(first)[1].id, textsOf(first)[1].body.replace("Third", "Other")),
    /09:04 UTC \("Third."\) differs: it has ".*Other\." for ".*Third\."/,
  ],
  [({ copy, textsOf }) => copy.comment(first, textsOf(first)[2].body), /is there 2 times/],
  [({ copy }) => copy.retitle(first, "Another"), /the title differs/],
  [
    ({ copy, contentOf }) => copy.editBody(first, `${contentOf(first).body} More.`),
    /the description differs/,
  ],
  [({ copy }) => copy.reopen(first), /it is open, not closed/],
  [({ copy }) => copy.unlabel(first, "bug"), /the label "bug" is missing/],
  [({ copy }) => copy.setMilestone(first, undefined), /not in the milestone "1.0"/],
  [({ contentOf }) => (contentOf(first).locked = false), /not locked/],
  [({ copy, textsOf }) => (textsOf(copy.openItems("review")[0])[0].line = 2), /not on line 1 of f/],
  [({ copy }) => copy.delete({ kind: "issue", number: 2 }), /^#2 \(issues\/2\): it is missing/],
  [({ copy }) => copy.labels.splice(copy.labels.indexOf("unused"), 1), /The label "unused" is missing/],
  [({ copy }) => (copy.milestones[0].closed = true), /The milestone "1.0" is closed, not open/],
  [({ copy }) => (copy.milestones[0].description = "Other."), /"1.0": its description differs/],
  [({ copy }) => (copy.milestones[0].due = undefined), /"1.0" is not due on 2026-05-01/],
  [({ copy }) => (copy.description = ""), /The project's description is missing/],
  [({ copy }) => (copy.topics = []), /The topic "c-17" is missing/],
  [({ copy }) => copy.setDraft(copy.openItems("review")[0], false), /it is not a draft/],
  [
    ({ copy }) => copy.code.git(["symbolic-ref", "HEAD", "refs/heads/later"]),
    /default branch is refs\/heads\/later/,
  ],
  [({ copy }) => copy.code.setRef("refs/heads/main", copy.code.commit([], { f: "" })), /heads\/main is at/],
  [({ copy }) => (copy.releases[0].body += "!"), /The release v1: its text differs/],
  [({ copy }) => copy.releases[0].files.pop(), /The release v1: the file file.txt is missing/],
  [({ copy }) => copy.code.deleteRef("refs/tags/v1"), /refs\/tags\/v1 is missing/],
  [({ copy }) => copy.code.lfs.clear(), /The LFS file \w+ is missing/],
  [({ copy }) => copy.wiki.add("main", { "Home.md": null }), /The wiki's Home.md is missing/],
  [
    ({ copy }) => copy.wiki.setRef("refs/heads/main", copy.wiki.commit([], { "Home.md": "" })),
    /The wiki lacks/,
  ],
];

describe.each(PROVIDERS)("a target on %s", (to) => {
  async function restored() {
    const world = await setUp("forgejo", to);
    const { project, tick, sync, restore, copy } = world;
    const { code } = project;
    const main = code.add("main", {
      f: "one\n",
      big: code.lfsPointer("Large."),
      ".gitattributes": "big filter=lfs\n",
    });
    code.setRef("refs/tags/v1", main);
    project.wiki.add("main", { "Home.md": "Welcome.\n" });
    if (to === "github") copy.wiki.add("main", { "Home.md": "A first page.\n" });
    project.addReleaseFile(project.addRelease("v1"), "file.txt", "The content.");
    project.labels.push("unused");
    project.openIssue({ labels: ["bug"] });
    project.setMilestone(
      first,
      Object.assign(project.addMilestone("1.0"), { description: "Soon.", due: "2026-05-01T00:00:00Z" }),
    );
    Object.assign(project, { description: "Widgets.", topics: ["C++17"] });
    for (const body of [`![](${ATTACH.forgejo(project, first)})`, "Second.", "Third.", "Fourth."]) {
      project.comment(first, body);
      tick();
    }
    project.close(first);
    project.lock(first);
    project.openIssue();
    project.reviewComment(
      project.openReviewOf(code.commit(main, { f: "two\nthree\n" }), { draft: true }),
      "Why?",
      {
        path: "f",
        line: 1,
      },
    );
    project.openIssue();
    await sync({ lfs: true });
    expect((await restore()).check.problems).toEqual([]);
    tick();
    return world;
  }

  it("has each thing named that is missing or differs, and nothing that was added since", async () => {
    const world = await restored();
    world.copy.comment(world.copy.openItems("review")[0], "A new comment.");
    world.copy.openIssue();
    for (const branch of ["main", "later"]) world.copy.code.add(branch, { news: "Work goes on.\n" });
    let before = [];
    for (const [damage, words] of DAMAGE) {
      damage(world);
      const { problems } = await world.check();
      expect(problems.filter((problem) => !before.includes(problem))).toEqual([expect.stringMatching(words)]);
      before = problems;
    }
  });

  it("has an attachment named that is not whole", async () => {
    const { copy, check } = await restored();
    if (to === "gitlab") copy.uploads.set([...copy.uploads.keys()][0], "A pic");
    else copy.releases.at(-1).files[0].content = "A pic";
    expect((await check()).problems).toContainEqual(
      expect.stringMatching(/^The attachment \w+-shot.png has 5 bytes, not 10/),
    );
  });

  it.skipIf(to === "gitlab")(
    "gets a deleted attachment back under the address that the text has",
    async () => {
      const { copy, restore } = await restored();
      copy.releases.find(({ tag }) => tag === "restored-attachments").files.pop();
      expect((await restore()).check.problems).toEqual([]);
    },
  );

  it("agrees with a run that made a deleted item again under a new number", async () => {
    const { copy, restore, check } = await restored();
    copy.delete({ kind: "issue", number: 2 });
    copy.code.add("main", { news: "Work goes on.\n" });
    expect(await restore()).toMatchObject({ refused: [], check: { problems: [] } });
    expect((await check()).problems).toEqual([]);
  });

  it("gets a deleted comment back from another run, which undoes no other change", async () => {
    const { copy, textsOf, restore } = await restored();
    copy.deleteComment(first, textsOf(first)[1].id);
    copy.retitle(first, "Another");
    copy.openIssue();
    expect((await restore()).check.problems).toEqual([expect.stringContaining("the title differs")]);
    // This time the comment was written a moment ago, and its absence could be a list that lags.
    copy.deleteComment(first, textsOf(first).at(-1).id);
    expect(await restore()).toMatchObject({ writes: 1, check: { problems: { length: 1 } } });
  });
});
