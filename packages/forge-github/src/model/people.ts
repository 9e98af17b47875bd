import { hasBotName, loose, type Person } from "@x/format";

const MAINTAINERS = new Set<unknown>(["OWNER", "MEMBER", "COLLABORATOR"]);

/** Reads an account of the REST API. */
export function person(user: unknown, association?: unknown): Person | null {
  const { login, type } = loose.record(user);
  if (typeof login !== "string") return null;
  if (type === "Bot" || hasBotName(login)) return { login, role: "bot" };
  return { login, role: MAINTAINERS.has(association) ? "maintainer" : "other" };
}

/** Reads an account in GraphQL's shape, which leaves "[bot]" off a bot's login. */
export function actor(node: unknown, association?: unknown): Person | null {
  const { login, __typename: type } = loose.record(node);
  return person({ login, type }, association);
}

/** A team as people mention it, such as `acme/core`. */
export function teamName(owner: string, slug: string): string {
  return `${owner}/${slug}`;
}
