import { field, loose, projectFrom, textField, type Kind, type OwnedProject, type Project } from "@x/mirror";
import type { ForgejoAccount } from "./account.js";
import { Api } from "./api.js";
import { ISSUE, PULL } from "./layout.js";
import { checkOwner, checkRepository } from "./names.js";
import { repositoryRows } from "./owners.js";

export interface Repository extends Project {
  /** Its place in the API, under its current name, so that a rename costs one redirect and not one for each request. */
  path: string;
  webUrl: string;
  disabled: Kind[];
  /** How many open items it counts, of the kinds that are turned on. */
  openCount: number | undefined;
}

export async function fetchRepository(api: Api, name: string): Promise<Repository> {
  const json = loose.record(await api.required(api.get(`repos/${name}`)));
  // A repository that is not private is still hidden if its owner is.
  const isPublic =
    json.private === false && !json.internal && field(json, "owner", "visibility") === "public";
  // `has_issues` is also true for a link to another tracker, and an empty or mirrored repository serves no pull requests.
  const hasIssues = json.has_issues !== false && !(json.external_tracker && !json.internal_tracker);
  const hasPulls = json.has_pull_requests !== false && !json.empty && !json.mirror;
  const openCount =
    Number(hasIssues ? json.open_issues_count : 0) + Number(hasPulls ? json.open_pr_counter : 0);
  return {
    ...projectFrom(json, isPublic),
    path: `repos/${checkRepository(textField(json, "full_name") ?? name)}`,
    webUrl: loose.text(json.html_url),
    disabled: [...(hasIssues ? [] : [ISSUE]), ...(hasPulls ? [] : [PULL])],
    openCount: loose.integer(openCount) ?? undefined,
    hasCode: json.has_code !== false,
    // `has_wiki` is also true for a link to another wiki. Only Forgejo tells whether there is a page.
    hasWiki: json.has_wiki !== false && json.has_wiki_contents !== false && !json.external_wiki,
  };
}

/** The repositories of a user or an organisation that the account can see. */
export async function listRepositories(
  owner: string,
  account: ForgejoAccount,
  signal?: AbortSignal,
): Promise<OwnedProject[]> {
  const api = new Api(account, checkOwner(owner), signal);
  return loose.records(await api.required(repositoryRows(api, account, owner))).map((row) => ({
    id: Number(row.id),
    name: checkRepository(loose.text(row.full_name)),
    fork: row.fork === true,
    archived: row.archived === true,
  }));
}
