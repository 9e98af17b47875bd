import type { Sources } from "@x/briefing";
import type { Site } from "../site.js";
import type { ShownPages } from "./shown-pages.js";

export interface StorageOptions {
  /** Default: `forge-sync` in the XDG cache directory. */
  cacheDir?: string;
  /** Holds acknowledgements, snoozes and remembered logins. Default: `forge-sync` in the XDG state directory. */
  stateDir?: string;
}

/** One request that passed the guards, with all that its page is made from. */
export interface RequestContext extends Sources {
  site: Site;
  /** The address from the site's root, without its query. */
  path: string;
  /** The query, or the fields of a form. */
  params: URLSearchParams;
  storage: StorageOptions & { nowMs: number };
  /** These outlive the request. */
  shownPages: ShownPages;
}
