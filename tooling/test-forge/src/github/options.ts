import type { ServerOptions } from "../http/server.js";
import type { SecondaryLimitOptions } from "./secondary-limits.js";

export interface GitHubOptions extends ServerOptions {
  /** Serve under `/api/v3`, and default to numbered pages and no quota. */
  enterprise?: boolean;
  /** How the issues list is paged. */
  paging?: "cursor" | "offset";
  /** Requests an hour. Default: 60 anonymous, 5,000 for each account. */
  quota?: { anonymous?: number; token?: number } | false;
  /** `{}` gives the documented limits. Default: none. */
  secondaryLimits?: SecondaryLimitOptions;
  /** Read `since` as "after" rather than "at or after". The documentation has said both. */
  sinceExclusive?: boolean;
}
