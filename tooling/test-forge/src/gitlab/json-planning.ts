import type { Json } from "../http/exchange.js";
import { idOfName } from "../model/people.js";
import { timestamp, userJson } from "./json-accounts.js";
import type { GitLabProject } from "./project.js";

function labels(project: GitLabProject): Json[] {
  return project.labels.toSorted().map((name) => ({
    ...{ id: idOfName(name), name, description: null, color: "#6699cc", text_color: "#FFFFFF" },
    ...{ subscribed: false, priority: null, is_project_label: true },
  }));
}

export function milestones(project: GitLabProject): Json[] {
  return project.milestones
    .toReversed()
    .map(({ id, number, title, closed, at, description = "", due = null }) => ({
      ...{
        id,
        iid: number,
        project_id: project.id,
        title,
        description,
        state: closed ? "closed" : "active",
      },
      ...{
        created_at: timestamp(at),
        updated_at: timestamp(at),
        due_date: due,
        start_date: null,
        expired: false,
      },
      web_url: `${project.webUrl}/-/milestones/${number}`,
    }));
}

/** GitLab has no drafts, and a release has no id. */
function releases(project: GitLabProject): Json[] {
  return project.releases
    .filter(({ draft }) => !draft)
    .map(({ tag, name: title = tag, body, at, files }) => ({
      ...{
        name: title,
        tag_name: tag,
        description: body,
        created_at: timestamp(at),
        released_at: timestamp(at),
      },
      upcoming_release: false,
      author: userJson(project.forge, project.forge.login),
      assets: {
        count: files.length,
        sources: [],
        links: files.map(({ id, name, link }) => {
          const url = link ?? `${project.url}/packages/generic/files/${id}/download.bin`;
          return { id, name, url, direct_asset_url: url, link_type: link ? "other" : "package" };
        }),
      },
      _links: { self: `${project.webUrl}/-/releases/${tag}` },
    }));
}

/** By path below the project. */
export const PROJECT_LISTS = new Map([
  ["/labels", labels],
  ["/milestones", milestones],
  ["/releases", releases],
]);
