import { field, textField } from "@x/mirror";
import type { GitLabAccount } from "./account.js";
import { Api } from "./api.js";
import { checkGroup, checkProject } from "./names.js";

/** Every project of a group and its subgroups that the account can see, with its GROUP/PROJECT. */
export async function listProjects(
  group: string,
  account: GitLabAccount,
  signal?: AbortSignal,
): Promise<{ id: number; name: string }[]> {
  const api = new Api(account, checkGroup(group), signal);
  const query = "include_subgroups=true&with_shared=false&simple=true&order_by=id&sort=asc";
  const rows = await api.required(api.all(`groups/${encodeURIComponent(group)}/projects?${query}`));
  return rows.map((row) => ({
    id: Number(field(row, "id")),
    name: checkProject(textField(row, "path_with_namespace") ?? ""),
  }));
}
