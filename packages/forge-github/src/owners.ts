import { nextLink, statusOf } from "@x/forge-http";
import { collectPages, expectRows, field, messageOf, MirrorError, PAGE_SIZE, textField } from "@x/mirror";
import type { GitHubAccount } from "./account.js";
import { checkOwner, checkRepository } from "./names.js";

/** Every repository of a user or organisation that the account can see, with its OWNER/REPOSITORY. */
export async function listRepositories(
  owner: string,
  account: GitHubAccount,
  signal?: AbortSignal,
): Promise<{ id: number; name: string }[]> {
  const client = account.client(signal);
  const list = (path: string): Promise<unknown[]> =>
    collectPages(path, async (target = `${path}${path.includes("?") ? "&" : "?"}per_page=${PAGE_SIZE}`) => {
      const { data, headers } = await client.get(target);
      return { rows: expectRows(data, path), next: nextLink(headers) };
    });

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
          hint: "Check the owner's name, and the token if there is one.",
        },
      );
    });
  const names = new Map(rows.map((row) => [Number(field(row, "id")), textField(row, "full_name") ?? ""]));
  return [...names].map(([id, name]) => ({ id, name: checkRepository(name) }));
}
