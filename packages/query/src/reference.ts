// How people name an item: "12", "#12", "!12", "widgets#12", or its address on the forge.

/** Where a project is. Both are in lower case. */
export interface Place {
  host: string;
  /** Its whole path, which begins with the server's own if that is installed below one. */
  project: string;
}

export interface Reference {
  /** The end of the project's name, in lower case. It is empty if none was given. */
  project: string;
  /** Given only by an address. */
  host?: string;
  /** Whether only a code review can be meant. */
  isReview: boolean;
  number: number;
  /** Set for a number alone, which may be of any kind of item, or be meant as a word. */
  isBare?: true;
  /** The comment that an address leads to. */
  anchor?: string;
}

const NAME = /^(?:(\S*)(?=[#!]))?([#!]?)([1-9]\d{0,14})$/;
const ITEM_PATH =
  /^\/(.+?)(?:\/-)?\/(issues(?:\/incident)?|work_items|discussions|pulls?|merge_requests)\/([1-9]\d{0,14})(?:[/.]|$)/;
/** What an API puts between the server's own path and the project's name. */
const API_PART = /(?<=^|\/)api\/v\d\/(?:repos|projects)\//;

export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^(?:www|api)\./, "");
}

/** Reads the address of an item's page, of anything on or below that page, or of the item in the API. */
export function parseAddress(text: string): (Reference & Place) | undefined {
  const url = /^https?:\/\/\S+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  const [, path, page = "", number] = ITEM_PATH.exec(url?.pathname.toLowerCase() ?? "") ?? [];
  if (!url || path === undefined) return undefined;
  const ownPath = url.hostname.startsWith("api.") ? path.replace(/^repos\//, "") : path;
  // On GitHub's tab of changed files, a comment on code has a shorter anchor than in the conversation.
  const anchor = url.hash.slice(1).replace(/^r(?=\d+$)/, "discussion_r");
  return {
    host: hostOf(url),
    project: ownPath.replace(API_PART, ""),
    isReview: /pull|merge/.test(page),
    number: Number(number),
    ...(anchor && { anchor }),
  };
}

export function parseReference(text: string): Reference | undefined {
  if (/^\s*https?:\/\//i.test(text)) return parseAddress(text.trim());
  const [, project = "", sigil, number] = NAME.exec(text.trim()) ?? [];
  if (number === undefined) return undefined;
  return {
    project: project.toLowerCase(),
    isReview: sigil === "!",
    number: Number(number),
    ...(!sigil && { isBare: true }),
  };
}

/** Whether a project's whole name, such as "gitlab.com/acme/widgets", ends in these parts. */
export function endsWithName(name: string, ending: string): boolean {
  return `/${name}`.toLowerCase().endsWith(`/${ending.toLowerCase()}`);
}

/** Whether a reference can be to the project of this name, which addresses know by these places. */
export function isOfProject({ project, host }: Reference, name: string, places: readonly Place[]): boolean {
  // A server's hosts and a project's names change apart from each other, so any pair of them counts.
  if (host !== undefined)
    return places.some((each) => each.host === host) && places.some((each) => each.project === project);
  const names = [name, ...places.map((place) => place.project)];
  return project === "" || names.some((each) => endsWithName(each, project));
}
