// What forge packages share in setting a mirror up.
import { messageOf, MirrorError } from "@x/format";
import { isRefused } from "./access.js";
import type { Access } from "./provider.js";

/** A git remote ends in `.git`, and that of a wiki in `.wiki.git`. */
export function withoutGitSuffix(name: string): string {
  return name.replace(/(\.wiki)?\.git$/, "");
}

/** For a forge whose projects are OWNER/NAME: what a path that begins with an owner stands for. */
export function projectBelowOwner([owner, name]: readonly string[]): string[] {
  if (owner === undefined) return [];
  return [`${owner}/${name === undefined || name === "-" ? "*" : withoutGitSuffix(name)}`];
}

/** `what` is such as `the scope read:issue`. */
export function tokenLacks(what: string, project: string, hint: string): MirrorError {
  return new MirrorError("ERR_NO_ACCESS", `The token cannot read ${project}: it lacks ${what}.`, { hint });
}

export interface IdentityRequests {
  /** Gives nothing for a token that is not a person's. */
  login(): Promise<string | null>;
  /** Each as people mention it, such as `acme/core`. */
  teams(): Promise<string[]>;
  /** What the token must have for each, to be named if the server refuses. */
  needs: { login: string; teams: string };
}

/** Asks who the token belongs to, and keeps the teams of the project's owner. A mirror works without either. */
export async function learnIdentity(
  project: string,
  requests: IdentityRequests,
  signal: AbortSignal | undefined,
): Promise<Pick<Access, "me" | "notes">> {
  const notes: string[] = [];
  const noting = (what: "login" | "teams") => (error: unknown) => {
    signal?.throwIfAborted();
    const why = isRefused(error) ? `That needs ${requests.needs[what]}.` : messageOf(error);
    notes.push(`Your ${what} could not be learned. ${why}`);
    return null;
  };
  const login = await requests.login().catch(noting("login"));
  if (!login) return { me: [], notes };
  const ownerOf = (name: string): string | undefined => name.toLowerCase().split("/")[0];
  const teams = (await requests.teams().catch(noting("teams"))) ?? [];
  return { me: [login, ...teams.filter((team) => ownerOf(team) === ownerOf(project))], notes };
}
