// What users stored with a release opens, whole, in every later one.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brief, conversations, list, listSnoozed, search, show } from "@x/briefing";
import { readAttachments } from "@x/format";
import { checkMirror } from "@x/mirror";
import { exportMirrors } from "@x/reader";
import { DAY } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { LAYOUTS } from "../src/forges.js";
import { run } from "./cli.js";
import { ME, OTHER } from "./released/project.js";
import { filesBelow, unpackReleased } from "./released/unpack.js";

const GAPS = {
  github: ["milestones.json", "pulls/4/files.json"],
  gitlab: ["attachments", "merge-requests/1/changes.json", "milestones.json"],
  forgejo: ["milestones.json", "pulls/4/diff.json", "pulls/4/files.json"],
};

/** On Forgejo an upload belongs to its item, so it stays linked when no text has its address. */
const ATTACHMENTS = {
  github: [],
  gitlab: ["Bytes of kept.png", "Bytes of unlinked.png, unlinked", "unavailable"],
  forgejo: ["Bytes of kept.png", "Bytes of unlinked.png"],
};

const titlesOf = (items) => items.map(({ title }) => title).sort();

/** Each item's texts and earlier texts, by its title. A picture's address is left off. */
function textsIn(mirror) {
  const plain = (text) => text.replace(/ ?!\[\]\(.*\)/, " (picture)").trim();
  const items = [...conversations(mirror)].map(({ url, title, body, conversation }) => {
    const comments = conversation.filter(({ type }) => type === "comment");
    const texts = [body, ...comments.map((comment) => comment.body)];
    const steps = show(mirror, url, { earlier: true }).conversation;
    const earlier = steps.flatMap((step) => (step.deleted ? { text: step.body } : (step.earlier ?? [])));
    return [title, { texts: texts.map(plain), earlier: earlier.map(({ text }) => plain(text)) }];
  });
  return Object.fromEntries(items);
}

function releasedTexts(provider) {
  const picture = provider === "github" ? "" : " (picture)";
  return {
    "An issue": {
      texts: ["An issue: body", `@${ME} can you look?`, `A picture${picture}`, "Reworded"],
      earlier: [`First okapi${picture}`],
    },
    "For later": { texts: ["For later: body", ...(provider === "gitlab" ? ["(picture)"] : [])], earlier: [] },
    Deleted: { texts: ["Deleted: body"], earlier: [] },
    "A review": { texts: ["A review: body", "A remark"], earlier: ["Removed okapi"] },
    ...(provider === "github" && {
      "A discussion": { texts: ["A discussion: body", "An answer", "A reply"], earlier: ["Draft okapi"] },
    }),
  };
}

function expectAttachments(provider, dir) {
  const found = [...readAttachments(dir).values()].map(({ file, unlinked }) =>
    file ? `${readFileSync(join(dir, file), "utf8")}${unlinked ? ", unlinked" : ""}` : "unavailable",
  );
  expect(found.sort()).toEqual(ATTACHMENTS[provider]);
}

describe.each(["github", "gitlab", "forgejo"])("what 113ef64 stored of %s", (provider) => {
  it("opens with every item, text, attachment and gap", async () => {
    const { root, dir, storage, open } = await unpackReleased(provider);
    const texts = releasedTexts(provider);
    expect(textsIn(open())).toEqual(texts);
    expectAttachments(provider, dir);

    const titles = Object.keys(texts).sort();
    const listed = (filter) => titlesOf(list([open()], { ...storage, ...filter }).items);
    expect(listed({ state: "open" })).toEqual(["A review", "An issue", "For later"]);
    expect(listed({ state: "deleted" })).toEqual(["Deleted"]);
    if (provider === "github") expect(listed({ kind: "discussion" })).toEqual(["A discussion"]);
    const found = (earlier) => titlesOf(search([open()], "okapi", { ...storage, earlier }).items);
    expect(found(true)).toEqual(titles.filter((title) => texts[title].earlier.length > 0));
    expect(found(false)).toEqual([]);

    const { code, stdout } = await run(["status", dir, "--deep"], { env: { HOME: root } });
    expect(code, stdout).toBe(0);
    expect(stdout.match(/\S+(?=: unavailable: .*(502|not saved))/g).sort()).toEqual(GAPS[provider]);
  });

  it("syncs onward, fills its gaps and loses nothing", async () => {
    const { project, issue, dir, sync, tick, open } = await unpackReleased(provider);
    const texts = releasedTexts(provider);
    project.comment(issue, "New");
    texts["An issue"].texts.push("New");
    // The first sync goes on from the released cursor, and the second is the weekly pass.
    for (const ms of [DAY, 7 * DAY]) {
      tick(ms);
      await sync({ attachments: true });
      expect(textsIn(open())).toEqual(texts);
      expectAttachments(provider, dir);
      const { state, problems, gaps } = checkMirror(dir, LAYOUTS, { deep: true });
      // The forge never had one of GitLab's uploads.
      expect([state, problems, gaps.length]).toEqual(["complete", [], provider === "gitlab" ? 1 : 0]);
    }
  });

  it("keeps its snoozes until a mention, a merge or their time", async () => {
    const { project, issue, later, review, clock, storage, sync, tick, open } =
      await unpackReleased(provider);
    const options = () => ({ ...storage, nowMs: clock.now() });
    const asleep = () => titlesOf(listSnoozed([open()], options()));
    const briefed = () => titlesOf(Object.values(brief([open()], options()).briefing.sections).flat());
    const all = ["A review", "An issue", "For later"];
    expect(asleep()).toEqual(all);

    tick(DAY);
    for (const item of [issue, review]) project.comment(item, "By the way.");
    await sync({ reconcile: "full" });
    expect(asleep()).toEqual(all);
    expect(briefed().filter((title) => all.includes(title))).toEqual([]);

    for (const item of [issue, later]) project.comment(item, `@${ME} and now?`, { by: OTHER });
    await sync();
    expect(asleep()).toEqual(["A review", "For later"]);
    expect(briefed()).toContain("An issue");

    project.merge(review);
    await sync();
    expect(asleep()).toEqual(["For later"]);
    tick(6 * DAY);
    expect(asleep()).toEqual([]);
  });
});

it.each([
  ["html", "html"],
  ["markdown", "md"],
])("an export as %s goes on over one that 113ef64 wrote", async (format, ending) => {
  const { project, issue, root, sync, open } = await unpackReleased("gitlab");
  const [out, fresh] = [join(root, format), join(root, "fresh")];
  const [changed, edited, deleted] = [1, 2, 3].map((n) => `localhost-acme-widgets/issues/${n}.${ending}`);
  const foreign = "localhost-acme-widgets/issues/mine.txt";
  writeFileSync(join(out, foreign), "Mine");
  appendFileSync(join(out, edited), "My note");
  const before = filesBelow(out);
  project.comment(issue, "A new jackal");
  await sync();

  const { conflicts } = await exportMirrors([open()], out, { format });
  expect(conflicts.map(({ path }) => path)).toEqual([edited]);
  await exportMirrors([open()], fresh, { format });
  const after = filesBelow(out);
  expect(after).toEqual({
    ...filesBelow(fresh),
    [foreign]: "Mine",
    [edited]: before[edited],
    ".forge-sync-export": expect.any(String),
  });
  expect(after[changed]).toContain("A new jackal");
  expect([deleted in before, deleted in after]).toEqual([true, false]);
});
