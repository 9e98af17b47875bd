import type { Kind, Layout } from "@x/mirror/read";

export const ISSUE: Kind = {
  name: "issue",
  noun: "issue",
  isReview: false,
  directory: "issues",
  openList: "open-issues.json",
  files: ["issue.json", "discussions.json", "resource-state-events.json", "resource-label-events.json"],
};

export const MERGE_REQUEST: Kind = {
  name: "merge-request",
  noun: "merge request",
  isReview: true,
  directory: "merge-requests",
  openList: "open-merge-requests.json",
  files: [
    "merge-request.json",
    "approvals.json",
    "discussions.json",
    "commits.json",
    "changes.json",
    "pipeline.json",
  ],
};

export const gitlabLayout: Layout = {
  provider: "gitlab",
  kinds: [ISSUE, MERGE_REQUEST],
  projectFiles: ["project.json"],
  personalFiles: ["todos.json"],
  // Only maintainers get these. The address of an import can hold a token, and its error repeats it.
  secretFields: ["runners_token", "import_url", "import_error"],
};
