import { statusOf } from "@x/forge-http";
import { field, messageOf, MirrorError, textField, type OwnedProject } from "@x/mirror";
import type { GitHubAccount } from "./account.js";
import { apiUrlHint, checkOwner, checkRepository } from "./names.js";
import { readWholeList } from "./pages.js";

/** Every repository of a user or organisation that the account can see, with its OWNER/REPOSITORY. */
export async function listRepositories(
  owner: string,
  account: GitHubAccount,
  signal?: AbortSignal,
): Promise<OwnedProject[]> {
  const client = account.client(signal);
  const list = (path: string): Promise<unknown[]> => readWholeList(path, (target) => client.get(target));

  async function ofUser(): Promise<unknown[]> {
    const rows = await list(`users/${owner}/repos`);
    if (!account.authenticated) return rows;
    // That list holds only public ones. An app's token has no list of its own, and gets a 403.
    const own = await list("user/repos?affiliation=owner,collaborator").catch((error: unknown) => {
      if (statusOf(error) === 403) return [];
      throw error;
    });
    return [
      ...rows,
      ...own.filter((row) => textField(row, "owner", "login")?.toLowerCase() === owner.toLowerCase()),
    ];
  }

  const rows = await list(`orgs/${checkOwner(owner)}/repos`)
    .catch((error: unknown) => {
      if (statusOf(error) === 404) return ofUser();
      throw error;
    })
    .catch((error: unknown) => {
      if (![401, 403, 404].includes(statusOf(error) ?? 0)) throw error;
      throw new MirrorError(
        "ERR_NO_ACCESS",
        `Cannot list the repositories of ${owner}: ${messageOf(error)}`,
        {
          cause: error,
          hint: apiUrlHint(account.apiUrl) ?? "Check the owner's name, and the token if there is one.",
        },
      );
    });
  return [...new Map(rows.map((row) => [Number(field(row, "id")), row]))].map(([id, row]) => ({
    id,
    name: checkRepository(textField(row, "full_name") ?? ""),
    fork: field(row, "fork") === true,
    archived: field(row, "archived") === true,
  }));
}
