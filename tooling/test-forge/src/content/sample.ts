import { DAY, HOUR } from "../clock.js";
import type { OpenedItem } from "../model/conversation.js";
import type { CheckResult } from "../model/item.js";
import { people } from "../model/people.js";
import type { Project } from "../model/project.js";

const { maintainer: me, reviewer, contributor, newcomer } = people;

type Story =
  "reviewOwed" | "mention" | "blocked" | "ready" | "unanswered" | "merged" | "closed" | "stale" | "bot";

const TITLES: Record<"github" | "gitlab", Record<Story, string>> = {
  github: {
    reviewOwed: "Add keyboard navigation to the date picker",
    mention: "Tooltip flickers near the edge of the window",
    blocked: "Replace the layout cache with a weak map",
    ready: "Fix the focus trap in nested dialogs",
    unanswered: "Slider ignores step on right-to-left pages",
    merged: "Document the theme tokens",
    closed: "Table header overlaps the first row in Safari",
    stale: "Support high-contrast mode",
    bot: "Bump the bundler from 5.2.0 to 5.3.1",
  },
  gitlab: {
    reviewOwed: "Retry uploads when the registry times out",
    mention: "Release script tags the wrong commit after a rebase",
    blocked: "Build the packages in parallel",
    ready: "Check archive checksums before unpacking",
    unanswered: "Installer fails when the path has a space",
    merged: "Cache downloads between pipeline runs",
    closed: "Changelog lists merge commits twice",
    stale: "Sign the nightly builds",
    bot: "Update the base image to 3.21",
  },
};

/** Fills an empty project so that a briefing for the forge's login has something in every section. */
export function addSampleContent(project: Project): Record<Story, OpenedItem> {
  const titles = TITLES[project.forge.provider === "gitlab" ? "gitlab" : "github"];
  const now = project.now();
  const ago = <T>(ms: number, changes: () => T) => project.at(now - ms, changes);
  const issue = (story: Story, ms: number, by: string, body: string, label: string) =>
    ago(ms, () => project.openIssue({ title: titles[story], by, body, labels: [label] }));
  const review = (story: Story, ms: number, by: string, body: string, test: CheckResult = "success") => {
    const ref = ago(ms, () => project.openReview({ title: titles[story], by, body, commits: 2, files: 3 }));
    ago(ms, () => project.startChecks(ref, ["build", "test"]));
    ago(ms - HOUR / 10, () => project.finishChecks(ref, { build: "success", test }));
    return ref;
  };
  const say = (ref: OpenedItem, ms: number, by: string, body: string) =>
    ago(ms, () => project.comment(ref, body, { by }));

  const stale = issue("stale", 140 * DAY, contributor, "Several teams have asked for this.", "enhancement");
  say(stale, 131 * DAY, reviewer, "Agreed. It needs a design first.");

  const closed = issue("closed", 19 * DAY, contributor, "It began with version 2.3.", "bug");
  say(closed, 18 * DAY, me, "I can reproduce it, thank you.");
  say(closed, 2 * DAY, reviewer, "Fixed in 2.4.1.");
  ago(2 * DAY, () => project.close(closed, { by: reviewer }));

  const mention = issue("mention", 9 * DAY, contributor, "It happens about one time in three.", "bug");
  say(mention, 8 * DAY, reviewer, "Confirmed on the main branch.");
  say(mention, 26 * HOUR, reviewer, `@${me} you wrote this part. Is the order deliberate?`);

  const merged = review("merged", 6 * DAY, contributor, "As discussed at the last release.");
  ago(4 * DAY, () => project.approve(merged, { by: me }));
  ago(28 * HOUR, () => project.merge(merged, { by: reviewer }));

  const ready = review("ready", 5 * DAY, contributor, "With a regression test.");
  const remark = ago(4 * DAY, () => project.reviewComment(ready, "Can this be empty here?"));
  ago(3 * DAY, () =>
    project.reviewComment(ready, "No, the caller checks.", { by: contributor, replyTo: remark }),
  );
  ago(20 * HOUR, () => project.resolveThread(ready, remark));
  ago(19 * HOUR, () => project.approve(ready, { body: "Looks right to me." }));

  const unanswered = issue("unanswered", 4 * DAY, newcomer, "I followed the guide, on version 2.4.", "bug");

  const reviewOwed = review("reviewOwed", 3 * DAY, contributor, "This is the last part of the plan for 2.5.");
  ago(3 * DAY - HOUR, () => project.requestReview(reviewOwed, me));

  const blocked = review("blocked", 2 * DAY, me, "This removes the slowest step.", "failure");
  const bot = review("bot", 7 * HOUR, project.bot, "An automatic update of one dependency.");
  return { reviewOwed, mention, blocked, ready, unanswered, merged, closed, stale, bot };
}
