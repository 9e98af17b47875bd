import type { Brief, Sources } from "@x/briefing";
import type { Site } from "../site.js";

export interface StorageOptions {
  /** Default: `forge-sync` in the XDG cache directory. */
  cacheDir?: string;
  /** Holds acknowledgements and snoozes. Default: `forge-sync` in the XDG state directory. */
  stateDir?: string;
}

/** One request that passed the guards, with all that its page is made from. */
export interface RequestContext extends Sources {
  site: Site;
  /** The query, or the fields of a form. */
  params: URLSearchParams;
  storage: StorageOptions & { nowMs: number };
  /** The last few briefings, by the id in their forms. They outlive the request. */
  shownBriefings: Map<string, Brief>;
}
