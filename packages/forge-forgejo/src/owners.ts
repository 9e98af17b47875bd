// Lists an owner's repositories. The route for that needs the scope read:user, which nothing else in a sync needs.
import { mayNeedLogin, statusOf } from "@x/forge-http";
import { field, loose, MirrorError, parseJson, textField } from "@x/mirror";
import type { ForgejoAccount } from "./account.js";
import type { Api } from "./api.js";

/** A public server has far too many repositories to look through for one owner. */
const MOST_SEARCHED = 2000;
const LARGEST_PROFILE_BYTES = 1 << 20;

/** Scopes limit only tokens, so a visitor may see the profile that our token may not. A renamed owner redirects. */
async function idInPublicProfile(
  api: Api,
  { apiUrl }: ForgejoAccount,
  owner: string,
): Promise<number | null> {
  const chunks: Buffer[] = [];
  try {
    await api.client.download(`${apiUrl}/users/${owner}`, {
      maxBytes: LARGEST_PROFILE_BYTES,
      write: (chunk) => chunks.push(chunk),
      mayFollow: ({ href }) => href.startsWith(`${apiUrl}/users/`),
    });
  } catch (error) {
    if (mayNeedLogin(error)) return null;
    throw error;
  }
  return loose.integer(field(parseJson(Buffer.concat(chunks), `users/${owner}`), "id"));
}

async function idInSearch(api: Api, path: string, owner: string): Promise<number | null> {
  const perPage = await api.pageSize();
  for (let page = 1; (page - 1) * perPage < MOST_SEARCHED; page++) {
    const { rows, more = rows.length > 0, total } = await api.page(path, { page, perPage }, "data");
    const own = rows.find((row) => textField(row, "owner", "login")?.toLowerCase() === owner.toLowerCase());
    if (own) return loose.integer(field(own, "owner", "id"));
    if (!more || total > MOST_SEARCHED) break;
  }
  return null;
}

async function findOwnerId(api: Api, account: ForgejoAccount, owner: string): Promise<number | null> {
  return (
    (await idInPublicProfile(api, account, owner)) ??
    (await idInSearch(api, `repos/search?q=${owner}/`, owner)) ??
    // On PostgreSQL, that keyword finds no owner whose name has a capital letter.
    (await idInSearch(api, "repos/search", owner))
  );
}

export async function repositoryRows(api: Api, account: ForgejoAccount, owner: string): Promise<unknown[]> {
  try {
    return await api.all(`users/${owner}/repos`);
  } catch (error) {
    if (statusOf(error) !== 403 || !account.authenticated) throw error;
    const id = await findOwnerId(api, account, owner);
    if (id !== null) return api.all(`repos/search?uid=${id}&exclusive=true&sort=id&order=asc`, "data");
    throw new MirrorError("ERR_NO_ACCESS", `Cannot find ${owner}, nor any repository of theirs.`, {
      cause: error,
      hint: "Check the name, and that the token may read their repositories. If both are right, give it the scope read:user too.",
    });
  }
}
