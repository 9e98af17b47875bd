import { field, projectFrom, withoutSecrets, type Kind, type Project } from "@x/mirror";
import type { Api } from "./api.js";
import { gitlabLayout, ISSUE, MERGE_REQUEST } from "./layout.js";

export interface ProjectDetails extends Project {
  /** The start of its API paths. The id needs no redirect after a rename. */
  path: string;
  disabled: Kind[];
  hasCi: boolean;
  /** For `project.json`. */
  json: unknown;
}

export async function fetchProject(api: Api, name: string): Promise<ProjectDetails> {
  const data = await api.required(api.project(name));
  const project = projectFrom(data, field(data, "visibility") === "public");
  // The flag also tells whether this login may use the feature; the level is its newer form.
  const isOn = (flag: string, level: string): boolean =>
    field(data, `${flag}_enabled`) !== false && field(data, `${level}_access_level`) !== "disabled";
  return {
    ...project,
    path: `projects/${project.id}`,
    disabled: [
      ...(isOn("issues", "issues") ? [] : [ISSUE]),
      ...(isOn("merge_requests", "merge_requests") ? [] : [MERGE_REQUEST]),
    ],
    hasCi: isOn("jobs", "builds"),
    json: withoutSecrets(gitlabLayout, data as object),
  };
}

/** The server filters too, but a to-do of another project must never be stored, whatever it sends. */
export async function fetchTodos(api: Api, { id }: Project): Promise<unknown[]> {
  const todos = await api.required(api.all(`todos?project_id=${id}&state=pending`));
  return todos.filter((todo) => field(todo, "project", "id") === id);
}

export function collectionOf(project: ProjectDetails, kind: Kind): string {
  return `${project.path}/${kind === ISSUE ? "issues" : "merge_requests"}`;
}
