import { hasBotName, loose, type Person } from "@x/mirror/read";

const MAINTAINERS = new Set<unknown>(["OWNER", "MEMBER", "COLLABORATOR"]);

/** Reads an account in either API's shape. GraphQL leaves "[bot]" off a bot's login. */
export function person(user: unknown, association?: unknown): Person | null {
  const { login, type, __typename: graphqlType } = loose.record(user);
  if (typeof login !== "string") return null;
  if (type === "Bot" || graphqlType === "Bot" || hasBotName(login)) return { login, role: "bot" };
  return { login, role: MAINTAINERS.has(association) ? "maintainer" : "other" };
}

/** A team as people mention it, such as `acme/core`. */
export function teamName(owner: string, slug: string): string {
  return `${owner}/${slug}`;
}
