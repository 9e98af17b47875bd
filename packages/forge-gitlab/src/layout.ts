import { defineKind, type Layout } from "@x/format";
import { ACCESS_FIELDS, PRIVATE_PLACES, restrictedRepositories } from "./privacy.js";

export const ISSUE = defineKind({
  name: "issue",
  noun: "issue",
  isReview: false,
  directory: "issues",
  openList: "open-issues.json",
  parts: [
    { file: "issue.json", required: true },
    { file: "discussions.json", required: true },
    { file: "resource-state-events.json", required: false },
    { file: "resource-label-events.json", required: false },
  ],
});

export const MERGE_REQUEST = defineKind({
  name: "merge-request",
  noun: "merge request",
  isReview: true,
  directory: "merge-requests",
  openList: "open-merge-requests.json",
  parts: [
    { file: "merge-request.json", required: true },
    { file: "approvals.json", required: false, empty: null },
    { file: "discussions.json", required: true },
    { file: "commits.json", required: false },
    { file: "changes.json", required: false, empty: null },
    { file: "failed-jobs.json", required: false, added: true },
    { file: "pipeline.json", required: false, empty: null },
  ],
});

export const gitlabLayout: Layout = {
  provider: "gitlab",
  kinds: [ISSUE, MERGE_REQUEST],
  projectFiles: ["project.json"],
  personalFiles: ["todos.json"],
  weeklyFiles: ["labels.json", "milestones.json", "releases.json"],
  reviewRefs: "refs/merge-requests/*/head",
  privatePlaces: PRIVATE_PLACES,
  restrictedRepositories,
  accessFields: ACCESS_FIELDS,
  adoptsWithoutMarkers: true,
};
