// The views agree with each other, and an answer that could puzzle says why it is so.
import { expect, test } from "vitest";
import { conversationText, list, locate, search } from "../src/index.js";
import { newcomer, settle, setUp } from "./world.js";

test("a configured maintainer's ACK counts in the briefing, a list and show alike, also with a warm cache", async () => {
  const { project, greenReview, sync, entry, list, show } = await setUp("gitlab");
  const review = greenReview();
  project.comment(review, "LGTM", { by: newcomer });
  await sync();
  settle();
  for (const maintainers of [[], [newcomer], []]) {
    const counts = maintainers.length > 0;
    expect([
      entry(review, { maintainers })?.section === "ready",
      list({ maintainers, review: "approved" }).length === 1,
      show(review, { maintainers }).review.verdicts.length === 1,
    ]).toEqual([counts, counts, counts]);
  }
});

test("a bare number means the only mirror that has it, and otherwise each is offered with its title", async () => {
  const [one, other] = [await setUp("github"), await setUp("gitlab")];
  for (const [{ project }, title] of [
    [one, "First"],
    [one, "Second"],
    [other, "Another"],
  ])
    project.openIssue({ title });
  await Promise.all([one.sync(), other.sync()]);
  const mirrors = [other.open(), one.open()];
  expect(locate(mirrors, "2").mirror).toBe(mirrors[1]);
  const hint = "Give one of: localhost/acme/widgets#1 (Another), acme/widgets#1 (First).";
  expect(() => locate(mirrors, "1")).toThrow(expect.objectContaining({ hint }));
});

test("tells of a locked item, of closed items that an empty list hides, and of an address that is not mirrored", async () => {
  const { project, sync, show, open, places } = await setUp("github");
  const issue = project.openIssue({ labels: ["bug"] });
  project.lock(issue);
  project.close(issue);
  await sync();
  expect(conversationText(show(issue))).toContain("Locked: only members can comment");
  expect(list([open()], { ...places, search: "label:bug" }).notes).toEqual([
    expect.stringContaining("1 item would match"),
  ]);
  const notesOn = (number) => search([open()], `${project.webUrl}/issues/${number}`, places).notes.join();
  expect([notesOn(1), notesOn(7)]).toEqual(["", expect.stringContaining("is in no mirror")]);
});
