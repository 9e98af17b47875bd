import { hasBotName, loose, type Fields, type Person } from "@x/format";

const GHOST_ID = -1;
const ACTIONS_LOGINS = ["forgejo-actions", "gitea-actions"];

/** The API tells neither roles nor bots, so a briefing knows maintainers by what they do. */
export function person(user: unknown): Person | null {
  const { id, login } = loose.record(user);
  if (typeof login !== "string" || id === GHOST_ID) return null;
  return { login, role: hasBotName(login) || ACTIONS_LOGINS.includes(login) ? "bot" : "other" };
}

/** Imported text belongs to whoever wrote it on the other forge, and not to the account that imported it. */
export function authorOf({ user, original_author: original }: Fields): Person | null {
  return person(original ? { login: original } : user);
}

/** A team as people mention it, such as `acme/core`. */
export function teamName(team: unknown, owner: string): string | undefined {
  const name = loose.text(loose.record(team).name);
  return name ? `${owner}/${name}` : undefined;
}
