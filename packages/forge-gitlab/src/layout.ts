import { defineKind, type Layout } from "@x/mirror/read";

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
  // Only maintainers get these. The address of an import can hold a token, and its error repeats it.
  secretFields: ["runners_token", "import_url", "import_error"],
  adoptsWithoutMarkers: true,
};
