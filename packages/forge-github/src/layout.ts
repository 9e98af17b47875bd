import type { Kind, Layout } from "@x/mirror/read";

export const ISSUE: Kind = {
  name: "issue",
  noun: "issue",
  isReview: false,
  directory: "issues",
  openList: "open-issues.json",
  files: ["issue.json", "comments.json", "events.json"],
};

export const PULL: Kind = {
  name: "pull",
  noun: "pull request",
  isReview: true,
  directory: "pulls",
  openList: "open-pulls.json",
  files: [
    "pull.json",
    "issue-comments.json",
    "review-comments.json",
    "reviews.json",
    "commits.json",
    "files.json",
    "check-runs.json",
  ],
};

export const githubLayout: Layout = {
  provider: "github",
  kinds: [ISSUE, PULL],
  projectFiles: [],
  personalFiles: [],
};
