import { defineKind, type Kind, type Layout } from "@x/format";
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
    { file: "events.json", required: false },
    { file: "reviews.json", required: true },
    { file: "review-comments.json", required: true },
    { file: "commits.json", required: false },
    { file: "files.json", required: false },
    { file: "statuses.json", required: false },
    { file: "diff.json", required: false, added: true },
    { file: "assets.json", required: false, added: true },
  ],
});

export function commentsFile({ isReview }: Kind): string {
  return isReview ? "issue-comments.json" : "comments.json";
}

export const forgejoLayout: Layout = {
  provider: "forgejo",
  kinds: [ISSUE, PULL],
  projectFiles: [],
  personalFiles: [],
  weeklyFiles: ["labels.json", "milestones.json", "releases.json"],
  reviewRefs: "refs/pull/*/head",
  privatePlaces: PRIVATE_PLACES,
};
