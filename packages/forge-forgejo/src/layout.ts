import { defineKind, withoutDraftReleases, type Kind, type Layout } from "@x/mirror/read";

export const ISSUE = defineKind({
  name: "issue",
  noun: "issue",
  isReview: false,
  directory: "issues",
  openList: "open-issues.json",
  parts: [
    { file: "issue.json", required: true },
    { file: "comments.json", required: true },
    { file: "events.json", required: false },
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
  // Those who can write to a repository are shown its draft releases.
  publishable: withoutDraftReleases,
};
