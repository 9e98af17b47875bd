import type { ServerOptions } from "../http/server.js";
import type { SecondaryLimitOptions } from "./secondary-limits.js";

export interface GitHubOptions extends ServerOptions {
  /** Serve under `/api/v3`, and default to numbered pages and no quota. */
  enterprise?: boolean;
  /** How the issues list is paged. */
  paging?: "cursor" | "offset";
  /** Requests an hour. Default: 60 anonymous, 5,000 for each account, and as many GraphQL points. */
  quota?: { anonymous?: number; token?: number; graphql?: number } | false;
  /** `{}` gives the documented limits. Default: none. */
  secondaryLimits?: SecondaryLimitOptions;
  /** Read `since` as "after" rather than "at or after". The documentation has said both. */
  sinceExclusive?: boolean;
  /** How many records the feeds of comments give before they answer 422. Default: 30,000. */
  feedLimit?: number;
  /** False answers 404 there, as a gateway that passes only REST does. Default: true. */
  graphql?: boolean;
  /** What `Link` names in place of the API's own address, as behind a gateway. */
  backEndUrl?: string;
  /** Further fields in every issue and list row, as after an upgrade of the server. */
  newIssueFields?: Record<string, unknown>;
}
