/** What a fine-grained token may lack. */
export type Permission =
  "issues" | "pull_requests" | "members" | "checks" | "statuses" | "discussions" | "contents";

export const NOT_ACCESSIBLE = "Resource not accessible by personal access token";
