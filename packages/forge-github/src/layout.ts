import { defineKind, type Layout } from "@x/format";
import { PRIVATE_PLACES } from "./privacy.js";

export const ISSUE = defineKind({
  name: "issue",
  noun: "issue",
  isReview: false,
  directory: "issues",
  openList: "open-issues.json",
  parts: [
    { file: "issue.json", required: false },
    { file: "comments.json", required: true },
    { file: "events.json", required: true },
  ],
});

export const PULL = defineKind({
  name: "pull",
  noun: "pull request",
  isReview: true,
  directory: "pulls",
  openList: "open-pulls.json",
  parts: [
    { file: "pull.json", required: true },
    { file: "issue-comments.json", required: true },
    { file: "review-comments.json", required: true },
    { file: "reviews.json", required: true },
    { file: "commits.json", required: false },
    { file: "files.json", required: false },
    { file: "check-runs.json", required: false },
    { file: "events.json", required: false, added: true },
    { file: "statuses.json", required: false, added: true },
    { file: "threads.json", required: false, added: true },
  ],
});

/** It has no open list, so it stays out of the index. */
export const DISCUSSION = defineKind({
  name: "discussion",
  noun: "discussion",
  isReview: false,
  directory: "discussions",
  parts: [
    { file: "discussion.json", required: false },
    { file: "comments.json", required: false },
  ],
});

export const githubLayout: Layout = {
  provider: "github",
  kinds: [ISSUE, PULL, DISCUSSION],
  projectFiles: [],
  personalFiles: [],
  weeklyFiles: ["labels.json", "milestones.json", "releases.json"],
  reviewRefs: "refs/pull/*/head",
  privatePlaces: PRIVATE_PLACES,
  checkpointPrefix: "github-",
};
