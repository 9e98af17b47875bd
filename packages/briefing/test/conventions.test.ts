import { describe, expect, test } from "vitest";
import { writtenVerdictsOf } from "../src/activity/written-verdicts.js";
import { objectingLabelOf, labelOf } from "../src/conventions.js";
import { contributor, FORGES, me, newcomer, reviewer, setUp, titles } from "./world.js";

function read(body, conventions = {}) {
  const item = { proposal: {}, entries: [{ type: "comment", author: null, body }] };
  const found = [...writtenVerdictsOf(item, conventions).values()].flat();
  return found.map(({ type, sha }) => (sha ? `${type} ${sha}` : type)).join(", ");
}

test.each(
  Object.entries({
    approval: [
      "ACK",
      "/lgtm",
      "Nice work.\r\n\r\n/approve",
      "lgtm 👍",
      "**LGTM**!",
      "_LGTM_",
      "Thanks, LGTM",
      "Tested ACK.",
      "utACK modulo the typo",
      "@merge-bot r+",
      "This LGTM now",
    ],
    "approval 1a2b3c4": [
      "ACK 1a2b3c4",
      "re-ACK `1a2b3c4`, only a rebase",
      "Light code review ACK 1A2B3C4",
      "Concept ACK and tACK 1a2b3c4",
      "utACK https://forge.example/a/b/pull/1/commits/1a2b3c4",
    ],
    objection: [
      "NACK",
      "Concept NACK, this is too slow.",
      "/hold",
      "/hold for the release",
      "Please don’t merge yet.",
      "Sorry, NACK this.",
    ],
    approval_withdrawn: ["/lgtm cancel", "/remove-lgtm", "I retract my ACK."],
    objection_withdrawn: ["/hold cancel", "/unhold", "Withdrawing my NACK."],
    "approval, objection": ["/lgtm\n/hold"],
    "": [
      ...[
        "Concept ACK",
        "Approach ACK 1a2b3c4",
        "Will ACK 1a2b3c4 tomorrow",
        "I can't ACK this",
        "Not LGTM",
        "LGTM once the tests pass",
        "ACK?",
      ],
      ...[
        "ACK packets are lost here.",
        "Thanks for the ACK.",
        "The docs part LGTM",
        "Only spaces changed since my previous ACK 1a2b3c4",
      ],
      ...[
        "> ACK 1a2b3c4",
        "`/lgtm`",
        "```\nACK\n```",
        "<!-- LGTM -->",
        "~~ACK 1a2b3c4~~",
        "The stack is back",
        "See docs/hold",
      ],
      ...["This is not a NACK.", "Is that a NACK?", "> NACK\n\nWhy so", "A snack", "It is r-value"],
    ],
  }).flatMap(([verdict, texts]) => texts.map((text) => [text, verdict])),
)("reads %j as %j", (text, verdict) => {
  expect(read(text)).toBe(verdict);
});

test("configured words replace the defaults, and an empty list switches them off", () => {
  const conventions = { approvalWords: ["ship it", "+1", "👍"], objectionWords: [] };
  const texts = ["Ship it!", "+1", "👍", "+10", "LGTM", "NACK"];
  expect(texts.map((text) => read(text, conventions))).toEqual([
    "approval",
    "approval",
    "approval",
    "",
    "",
    "",
  ]);
});

test("knows the common labels in any spelling, and no others", () => {
  const waiting = [
    "S-waiting-on-author",
    "Waiting for author",
    "workflow::awaiting-response",
    "needs_more_info",
    "Needs rebase",
  ];
  const objecting = ["do-not-merge/hold", "DO NOT MERGE", "on hold"];
  const labels = [
    ...waiting,
    ...objecting,
    "S-waiting-on-review",
    "needs-triage",
    "R-docs",
    "placeholder",
    "info",
  ];
  expect(labels.filter((label) => labelOf("waitingLabels", [label], {}))).toEqual(waiting);
  expect(labels.filter((label) => objectingLabelOf([label], {}))).toEqual(objecting);
  expect(
    labels.filter((label) => labelOf("waitingLabels", [label], { waitingLabels: ["INFO", "needs-t*"] })),
  ).toEqual(["needs-triage", "info"]);
});

describe.each(FORGES)("%s", (provider) => {
  const maintainers = [reviewer, "other-maintainer"];

  /** Plays each story on a review of its own, and expects those whose name does not begin with "-" to be ready. */
  async function expectReady(storiesOf) {
    const world = await setUp(provider);
    const say = (ref, body, by = reviewer) => (world.tick(), world.project.comment(ref, body, { by }));
    const stories = storiesOf({ ...world, say });
    for (const [title, story] of Object.entries(stories)) story(world.greenReview({ title }));
    await world.sync();
    const ready = titles(world.briefing({ maintainers }).sections.ready);
    expect(ready.sort()).toEqual(
      Object.keys(stories)
        .filter((title) => !title.startsWith("-"))
        .sort(),
    );
    return world;
  }

  test("a maintainer's words approve the head that they name, or that was there", async () => {
    const { briefing } = await expectReady(({ project, say, tick }) => {
      const push = (ref) => {
        tick();
        const sha = project.push(ref);
        project.startChecks(ref);
        project.finishChecks(ref);
        return sha.slice(0, 7);
      };
      return {
        "by hash": (ref) => say(ref, `ACK ${push(ref)}`),
        "by command": (ref) => say(ref, "/lgtm"),
        "- of an earlier hash": (ref) => say(ref, `ACK ${[push(ref), push(ref)][0]}`),
        "- before a push": (ref) => (say(ref, "/lgtm"), push(ref)),
        "- cancelled": (ref) => (say(ref, "/lgtm"), say(ref, "/lgtm cancel")),
        "- by an outsider": (ref) => say(ref, "LGTM", newcomer),
        "- by the author": (ref) => say(ref, "LGTM", contributor),
        "- in a thread": (ref) => project.reviewComment(ref, "LGTM"),
      };
    });
    expect(briefing({ maintainers }).sections.ready[0].quote).toMatchObject({
      author: reviewer,
      text: "/lgtm",
    });
    expect(briefing({ maintainers, approvalWords: [] }).sections.ready).toEqual([]);
    expect(titles(briefing({ maintainers, me: [reviewer] }).sections.your_turn).sort()).toEqual([
      "- before a push",
      "- of an earlier hash",
    ]);
  });

  test("a maintainer's objection after the approval ends ready", async () => {
    await expectReady(({ project, say, tick }) => {
      const approved = (story) => (ref) => (project.approve(ref), tick(), story(ref));
      const by = "other-maintainer";
      return {
        "- NACK": approved((ref) => say(ref, "NACK, this breaks the ABI.", by)),
        "- own second thoughts": approved((ref) => say(ref, "/hold")),
        "- new thread": approved((ref) => project.reviewComment(ref, "Wait.", { by })),
        "- new thread after a resolved one": approved((ref) => {
          project.resolveThread(ref, project.reviewComment(ref, "Why?", { by }));
          tick();
          project.reviewComment(ref, "Wait.", { by });
        }),
        "- label": approved((ref) => project.label(ref, "do-not-merge/hold")),
        "- author awaited": approved((ref) => project.label(ref, "waiting for author")),
        "plain comment": approved((ref) => say(ref, "Thank you.", by)),
        "an outsider's NACK": approved((ref) => say(ref, "NACK", newcomer)),
        "resolved thread": approved((ref) =>
          project.resolveThread(ref, project.reviewComment(ref, "Why?", { by })),
        ),
        "hold cancelled": approved((ref) => (say(ref, "/hold", by), say(ref, "/hold cancel", by))),
        "won over": approved((ref) => (say(ref, "NACK", by), say(ref, "ACK", by))),
        "before the approval": (ref) => (say(ref, "NACK", by), tick(), project.approve(ref)),
      };
    });
  });

  test("a label that awaits the author blocks them, and frees the others", async () => {
    const { project, sync, entry, greenReview, tick } = await setUp(provider);
    const [ref, issue] = [greenReview(), project.openIssue({ by: newcomer })];
    project.requestReview(ref, me);
    tick();
    for (const each of [ref, issue]) project.label(each, "their-move");
    await sync();
    const waitingLabels = ["their move"];
    expect([entry(ref).section, entry(issue).section]).toEqual(["your_turn", "unanswered"]);
    expect([ref, issue].map((each) => entry(each, { waitingLabels }).section)).toEqual([
      "changed",
      "changed",
    ]);
    expect(entry(ref, { waitingLabels, me: [contributor] })).toMatchObject({
      section: "blocked",
      reason: "labelled their-move",
    });
  });
});
