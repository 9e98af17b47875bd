// What the mirrored code adds to a review, on each forge.
import { execFileSync } from "node:child_process";
import { HOUR } from "@x/test-forge";
import { frozenClock, NORMALISERS, setUpMirror } from "@x/test-mirror";
import { describe, expect, it } from "vitest";
import {
  brief,
  conversations,
  conversationText,
  diff,
  diffChoices,
  diffText,
  openMirror,
  show,
} from "../src/index.js";

const lines = (changes = {}) =>
  Array.from({ length: 30 }, (_, at) => `${changes[at + 1] ?? `line ${at + 1}`}\n`).join("");
const changedLines = ({ files }) => files.flatMap(({ patch }) => patch.match(/^[+-].*/gm));

describe.each(["github", "gitlab", "forgejo", "gitea"])("on %s", (provider) => {
  /** A review that changes line 5, and that I have looked at. */
  async function reviewed() {
    const world = await setUpMirror(provider.replace("gitea", "forgejo"), {
      clock: frozenClock(),
      flavour: provider,
    });
    const { forge, project, dir, storage, clock } = world;
    const { code } = project;
    const start = code.add("main", { f: lines() });
    world.tick(HOUR);
    const first = code.commit(start, { f: lines({ 5: "mine" }) });
    const pull = project.openReviewOf(first);
    world.tick(HOUR);
    project.reviewComment(pull, "Why?", { by: forge.login, path: "f", line: 5 });
    project.review(pull, "changes_requested", { by: forge.login });
    const mirror = (me = [forge.login]) => openMirror(dir, NORMALISERS, { me });
    const reference = `${provider === "gitlab" ? "!" : "#"}${pull.number}`;
    function push(parent, files) {
      world.tick(HOUR);
      return project.pushCommit(pull, code.commit(parent, files));
    }
    return {
      ...{ ...world, code, start, first, pull, mirror, reference, push },
      sync: (options) => world.sync({ code: true, ...options }),
      rebase: (changes) =>
        push(code.add("main", { f: lines({ 25: "theirs" }), other: "new\n" }), {
          f: lines({ 25: "theirs", ...changes }),
        }),
      diff: (options) => diff(mirror(), reference, { nowMs: clock.now(), ...options }),
      briefing: () => brief([mirror()], { ...storage, nowMs: clock.now() }).briefing,
    };
  }

  it("gives what was pushed since my review, a hash or a time", async () => {
    const { first, push, sync, diff, tick, clock, briefing } = await reviewed();
    const second = push(first, { f: lines({ 5: "better" }) });
    tick(HOUR);
    const between = new Date(clock.now()).toISOString();
    push(second, { g: "more\n" });
    await sync();
    for (const since of ["mine", first.slice(0, 7)])
      expect(changedLines(diff({ since }))).toEqual(["-mine", "+better", "+more"]);
    expect(changedLines(diff({ since: between }))).toEqual(["+more"]);
    expect(diff({ since: "30d" })).toMatchObject({
      since: { from: null },
      files: [{ path: "f" }, { path: "g" }],
    });
    expect(diff({ since: "1m" }).files).toEqual([]);
    expect(briefing().sections.your_turn[0].reason).toContain(
      "pushed since your review: 2 new lines, 1 removed",
    );
  });

  it("sees a push that came seconds after my review", async () => {
    const { project, pull, code, first, tick, sync, diff } = await reviewed();
    tick(5000);
    project.pushCommit(pull, code.commit(first, { g: "more\n" }));
    await sync();
    expect(changedLines(diff({ since: "mine" }))).toEqual(["+more"]);
  });

  it("says that a review was only rebased, until it changes too", async () => {
    const { rebase, push, sync, diff, briefing } = await reviewed();
    const rebased = rebase({ 5: "mine" });
    await sync();
    expect(diffText(diff({ since: "mine" }))).toMatch(
      /Only rebased since your review .*: nothing else changed/,
    );
    expect(briefing().sections.your_turn[0].reason).toContain("only rebased since your review");
    push(rebased, { f: lines({ 5: "better", 25: "theirs" }) });
    await sync();
    expect(diff({ since: "mine" }).since).toMatchObject({ rebased: true, conflicts: [] });
    expect(changedLines(diff({ since: "mine" }))).toEqual(["-mine", "+better"]);
    expect(briefing().sections.your_turn[0].reason).toContain("1 new line, 1 removed");
  });

  it("finds the head of a time before a force push, and offers each head", async () => {
    const { first, rebase, push, sync, diff, tick, clock, mirror, reference } = await reviewed();
    const second = push(first, { f: lines({ 5: "better" }) });
    await sync();
    tick(HOUR);
    const since = new Date(clock.now()).toISOString();
    rebase({ 5: "best" });
    await sync();
    expect(changedLines(diff({ since }))).toEqual(["-better", "+best"]);
    const { heads, my_review } = diffChoices(mirror(), reference);
    expect([heads.map(({ hash }) => hash), my_review]).toEqual([[first, second], "behind"]);
  });

  it.each(["a merge commit", "a squash", "a fast-forward"])(
    "still compares after it was merged by %s",
    async (how) => {
      const { code, project, pull, rebase, sync, diff } = await reviewed();
      const head = rebase({ 5: "better" });
      const [tip, files] = [code.git(["rev-parse", "main"]), { f: lines({ 5: "better", 25: "theirs" }) }];
      code.setRef(
        "refs/heads/main",
        how === "a fast-forward" ? head : code.commit(how === "a squash" ? tip : [tip, head], files, "Merge"),
      );
      project.merge(pull);
      await sync();
      expect([changedLines(diff()), changedLines(diff({ since: "mine" }))]).toEqual([
        ["-line 5", "+better"],
        ["-mine", "+better"],
      ]);
    },
  );

  it("gives a diff that the forge refused, but not to an export", async () => {
    const { forge, first, push, sync, mirror, reference } = await reviewed();
    push(first, { "z.bin": "\0" });
    forge.inject({ match: /\/(files|changes)|\.diff/, status: 403, times: Infinity });
    await sync();
    const item = show(mirror(), reference, { diff: true });
    expect(item).toMatchObject({
      gaps: [],
      diff: [
        { path: "f", additions: 1 },
        { path: "z.bin", no_patch: "binary" },
      ],
    });
    expect(conversationText(item)).toContain("It is a binary file.");
    expect([...conversations(mirror(), { diff: true })].map((each) => each.diff)).toEqual([null]);
  });

  it("says what to add where the code is not mirrored", async () => {
    const { forge, first, push, sync, diff, briefing } = await reviewed();
    push(first, { g: "more\n" });
    forge.inject({ match: /\/(files|changes)|\.diff/, status: 403, times: Infinity });
    await sync({ code: false });
    expect(() => diff({ since: "mine" })).toThrow(
      expect.objectContaining({ code: "ERR_NO_CODE", hint: expect.stringContaining("--code") }),
    );
    expect([diffText(diff()), briefing().warnings.join()]).toEqual([
      expect.stringContaining("--code"),
      expect.stringContaining("--code"),
    ]);
  });

  it("names a reviewed commit that is lost, and gives the whole diff to somebody who never reviewed", async () => {
    const { code, first, rebase, sync, mirror, reference } = await reviewed();
    rebase({ 5: "better" });
    code.prune();
    await sync();
    expect(() => diff(mirror(), reference, { since: "mine" })).toThrow(
      `lacks the commit ${first.slice(0, 12)}`,
    );
    expect(diffText(diff(mirror(["somebody"]), reference, { since: "mine" }))).toMatch(
      /You have not reviewed it.*\+better/s,
    );
  });

  it("writes out what a terminal would obey in a patch or a name", async () => {
    const { first, push, sync, diff } = await reviewed();
    push(first, { "a\n+b\u202e": "\x1b[2J\rok\ttab\n" });
    await sync();
    const text = diffText(diff({ since: "mine" }));
    expect(text).toContain("\n+⟨U+001B⟩[2J⟨U+000D⟩ok\ttab\n");
    expect(text).not.toMatch(/^\+b|\u202e/m);
  });

  it.skipIf(provider === "github")("shows an outdated thread with the code as it was", async () => {
    const { first, push, rebase, sync, mirror, reference } = await reviewed();
    const thread = () => show(mirror(), reference).conversation.find(({ body }) => body === "Why?").thread;
    push(first, { g: "more\n" });
    await sync();
    // GitLab's test forge does not move a thread on to the new head.
    if (provider !== "gitlab") expect(thread().outdated).toBeUndefined();
    rebase({ 5: "better" });
    await sync();
    expect(thread()).toMatchObject({ outdated: true, hunk: expect.stringMatching(/\n.mine$/) });
  });

  it("tells a merge of the base from a rebase, and never calls a conflict's resolution only that", async () => {
    const { code, first, push, sync, diff, briefing } = await reviewed();
    const merged = push([first, code.add("main", { other: "new\n" })], { other: "new\n" });
    await sync();
    expect(diffText(diff({ since: "mine" }))).toContain("Only its base was merged in since your review");
    push([merged, code.add("main", { f: null })], {});
    await sync();
    expect(diff({ since: "mine" }).files).toMatchObject([{ path: "f", status: "added" }]);
    expect(briefing().sections.your_turn[0].reason).toContain("conflicts resolved in 1 file");
  });

  it("tells a file without news from one that the review does not change", async () => {
    const { first, push, sync, diff } = await reviewed();
    push(first, { g: "more\n" });
    await sync();
    expect(diffText(diff({ since: "mine", path: "f" }))).toMatch(
      /Changes since your review.*None of them is in that file/s,
    );
    expect(() => diff({ since: "mine", path: "none" })).toThrow('does not change "none"');
  });

  it("prints a patch that git can apply", async () => {
    const { code, root, first, push, sync, diff } = await reviewed();
    const head = push(first, { f: null, "new name": lines({ 5: "better" }), 'tab\t"é': "text\r\nno end" });
    await sync();
    const env = { PATH: process.env.PATH, GIT_DIR: code.dir, GIT_INDEX_FILE: `${root}/index` };
    const git = (args, input) =>
      execFileSync("git", args, { env, input, encoding: "utf8", stdio: "pipe" }).trim();
    git(["read-tree", first]);
    git(["apply", "--cached"], diffText(diff({ since: "mine" })));
    expect(git(["write-tree"])).toBe(git(["rev-parse", `${head}^{tree}`]));
  });
});
