/** What a fine-grained token may lack. */
export type Permission = "checks" | "statuses" | "discussions" | "contents";

export const NOT_ACCESSIBLE = "Resource not accessible by personal access token";
