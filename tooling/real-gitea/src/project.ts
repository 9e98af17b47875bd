import { setTimeout } from "node:timers/promises";
import { people } from "@x/test-forge";
import type { GiteaApi } from "./api.js";
import { pushBranches, type Branch } from "./git.js";

export interface Numbered {
  number: number;
}

interface By {
  by?: string;
}

interface ItemOptions extends By {
  title: string;
  body?: string;
}

const EVENTS = { approved: "APPROVED", changes_requested: "REQUEST_CHANGES", commented: "COMMENT" };

function idOf(row: unknown): number {
  return (row as { id: number }).id;
}

function formWith(name: string, content: string): FormData {
  const form = new FormData();
  form.set("attachment", new Blob([content]), name);
  return form;
}

/**
 * A repository on a real server. Its changes have the names, arguments and default authors of a test forge's
 * project, so that one script can build the same on both.
 */
export class GiteaProject {
  readonly api: GiteaApi;
  path: string;

  constructor(api: GiteaApi, path: string) {
    this.api = api;
    this.path = path;
  }

  /** `tail` follows the repository's own path in the API. */
  call(method: string, tail: string, content?: object, by: string = people.maintainer): Promise<unknown> {
    return this.api.call(method, `repos/${this.path}${tail}`, content, { as: by });
  }

  /** Fills an empty repository. The later branches start from the first, which should be `main`. */
  async pushBranches(branches: Branch[]): Promise<void> {
    await pushBranches(this.api.access, this.path, branches);
    await this.#waitFor("", "empty", false);
  }

  async openIssue({ by = people.contributor, ...texts }: ItemOptions): Promise<Numbered> {
    return (await this.call("POST", "/issues", texts, by)) as Numbered;
  }

  /** `head` is a branch that has been pushed. */
  async openReview(options: ItemOptions & { head: string; draft?: boolean }): Promise<Numbered> {
    const { by = people.contributor, title, body, head, draft } = options;
    const pull = { title: draft ? `WIP: ${title}` : title, body, head, base: "main" };
    return (await this.call("POST", "/pulls", pull, by)) as Numbered;
  }

  async comment({ number }: Numbered, body: string, { by = people.contributor }: By = {}): Promise<number> {
    return idOf(await this.call("POST", `/issues/${number}/comments`, { body }, by));
  }

  async editComment(_item: Numbered, id: number, body: string): Promise<void> {
    await this.call("PATCH", `/issues/comments/${id}`, { body });
  }

  async deleteComment(_item: Numbered, id: number): Promise<void> {
    await this.call("DELETE", `/issues/comments/${id}`);
  }

  retitle(item: Numbered, title: string): Promise<void> {
    return this.#edit(item, { title });
  }

  editBody(item: Numbered, body: string): Promise<void> {
    return this.#edit(item, { body });
  }

  assign(item: Numbered, login: string): Promise<void> {
    return this.#edit(item, { assignees: [login] });
  }

  setMilestone(item: Numbered, { id }: { id: number }): Promise<void> {
    return this.#edit(item, { milestone: id });
  }

  close(item: Numbered): Promise<void> {
    return this.#edit(item, { state: "closed" });
  }

  reopen(item: Numbered): Promise<void> {
    return this.#edit(item, { state: "open" });
  }

  async label({ number }: Numbered, name: string): Promise<void> {
    await this.call("POST", `/issues/${number}/labels`, { labels: [name] });
  }

  async delete({ number }: Numbered): Promise<void> {
    await this.call("DELETE", `/issues/${number}`);
  }

  /** Attaches a file to an item, or to one of its comments, and gives its address. */
  async attach({ number }: Numbered, name: string, content: string, commentId?: number): Promise<string> {
    const owner = commentId === undefined ? number : `comments/${commentId}`;
    const upload = await this.call("POST", `/issues/${owner}/assets`, formWith(name, content));
    return (upload as { browser_download_url: string }).browser_download_url;
  }

  async requestReview({ number }: Numbered, login: string): Promise<void> {
    await this.call(
      "POST",
      `/pulls/${number}/requested_reviewers`,
      { reviewers: [login] },
      people.contributor,
    );
  }

  review(item: Numbered, verdict: keyof typeof EVENTS, options: By & { body: string }): Promise<number> {
    return this.#review(item, { event: EVENTS[verdict], body: options.body }, options);
  }

  /** Gives the id of the review that holds the comment. */
  reviewComment(item: Numbered, body: string, options: By & { path: string; line: number }): Promise<number> {
    const comments = [{ body, path: options.path, new_position: options.line }];
    return this.#review(item, { event: "COMMENT", comments }, options);
  }

  async startReview(item: Numbered, codeComments: number, options: By & { body: string }): Promise<void> {
    const { by = people.maintainer, body } = options;
    const comment = { body: "Not submitted yet", path: "README.md", new_position: 1 };
    const comments = Array.from({ length: codeComments }, () => comment);
    await this.#review(item, { event: "PENDING", body, comments }, { by });
  }

  async startChecks(item: Numbered, names: string[]): Promise<void> {
    await this.finishChecks(item, Object.fromEntries(names.map((name) => [name, "pending"])));
  }

  /** Takes each check's result by its name. */
  async finishChecks({ number }: Numbered, results: Record<string, string>): Promise<void> {
    const { head } = (await this.call("GET", `/pulls/${number}`)) as { head: { sha: string } };
    for (const [context, state] of Object.entries(results))
      await this.call("POST", `/statuses/${head.sha}`, { context, state });
  }

  async merge({ number }: Numbered): Promise<void> {
    await this.#waitFor(`/pulls/${number}`, "mergeable", true);
    await this.call("POST", `/pulls/${number}/merge`, { Do: "merge" });
  }

  async addLabel(name: string): Promise<void> {
    await this.call("POST", "/labels", { name, color: "ee0701" });
  }

  async addMilestone(title: string, { closed = false } = {}): Promise<{ id: number }> {
    return { id: idOf(await this.call("POST", "/milestones", { title, state: closed ? "closed" : "open" })) };
  }

  async addRelease(tag: string, options: { body: string; draft?: boolean }): Promise<{ id: number }> {
    return {
      id: idOf(
        await this.call("POST", "/releases", {
          tag_name: tag,
          name: tag,
          target_commitish: "main",
          ...options,
        }),
      ),
    };
  }

  async addReleaseFile({ id }: { id: number }, name: string, content: string): Promise<void> {
    await this.call("POST", `/releases/${id}/assets`, formWith(name, content));
  }

  async addWikiPage(title: string, text: string): Promise<void> {
    await this.call("POST", "/wiki/new", { title, content_base64: Buffer.from(text).toString("base64") });
  }

  disable(feature: "issues" | "reviews"): Promise<void> {
    return this.configure(feature === "issues" ? { has_issues: false } : { has_pull_requests: false });
  }

  enable(feature: "issues" | "reviews"): Promise<void> {
    // Turning pull requests on would also allow manual merges, which a new repository does not.
    const pulls = { has_pull_requests: true, allow_manual_merge: false };
    return this.configure(feature === "issues" ? { has_issues: true } : pulls);
  }

  useExternalTracker(): Promise<void> {
    return this.configure({
      has_issues: true,
      external_tracker: { external_tracker_url: "https://tracker.example" },
    });
  }

  async configure(settings: object): Promise<void> {
    await this.call("PATCH", "", settings);
  }

  /** A path with another owner transfers the repository. */
  async rename(path: string): Promise<void> {
    const [[owner, name], [oldOwner]] = [path.split("/"), this.path.split("/")];
    await this.configure({ name });
    if (owner !== oldOwner)
      await this.api.call("POST", `repos/${oldOwner}/${name}/transfer`, { new_owner: owner });
    this.path = path;
  }

  async remove(): Promise<void> {
    await this.call("DELETE", "");
  }

  /** The server takes in pushes and checks for conflicts in the background. */
  async #waitFor(tail: string, field: string, value: boolean): Promise<void> {
    while (((await this.call("GET", tail)) as Record<string, unknown>)[field] !== value)
      await setTimeout(200);
  }

  async #edit({ number }: Numbered, changes: object): Promise<void> {
    await this.call("PATCH", `/issues/${number}`, changes);
  }

  async #review({ number }: Numbered, review: object, { by = people.reviewer }: By): Promise<number> {
    return idOf(await this.call("POST", `/pulls/${number}/reviews`, review, by));
  }
}

/** Makes the accounts in `people`, and organisations that `people.maintainer` owns. */
export async function addPeople(api: GiteaApi, organisations: string[]): Promise<void> {
  for (const login of Object.values(people)) await api.addUser(login);
  for (const username of organisations)
    await api.call("POST", "orgs", { username }, { as: people.maintainer });
}

/** An empty repository of an organisation, to which `people.reviewer` and `people.contributor` may write too. */
export async function addProject(
  api: GiteaApi,
  path: string,
  options: { private?: boolean } = {},
): Promise<GiteaProject> {
  const [owner, name] = path.split("/");
  await api.call(
    "POST",
    `orgs/${owner}/repos`,
    { name, default_branch: "main", ...options },
    { as: people.maintainer },
  );
  const project = new GiteaProject(api, path);
  // Only a collaborator can open a pull request without a fork.
  for (const login of [people.reviewer, people.contributor])
    await project.call("PUT", `/collaborators/${login}`, { permission: "write" });
  return project;
}
