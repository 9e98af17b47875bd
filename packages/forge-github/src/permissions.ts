import { HttpError } from "@x/forge-http";
import { lacksPermission, messageOf } from "@x/mirror";

/** The repository permission of a fine-grained token or an App that a path needs. The first match counts. */
const PERMISSIONS: readonly [RegExp, string][] = [
  [/\/check-runs$/, "Checks"],
  [/\/status$/, "Commit statuses"],
  [/\/releases$/, "Contents"],
  [/\/pulls\/(\d+(\/\w+)?|comments)$/, "Pull requests"],
  [/\/(issues\/(\d+(\/\w+)?|comments)|labels|milestones)$/, "Issues"],
];

/** Such a 403 refuses the token as a whole, and its own message says what to do. */
export function isAboutWholeToken(error: unknown): boolean {
  return /SAML|IP allow ?list|suspended/i.test(messageOf(error));
}

/** Turns a 403 into the error that names the missing permission. Any other error is given back. */
export function namePermission(error: unknown, url: string): unknown {
  if (!(error instanceof HttpError) || error.status !== 403) return error;
  if (isAboutWholeToken(error)) return error;
  const [, permission] = PERMISSIONS.find(([path]) => path.test(new URL(url).pathname)) ?? [];
  return permission ? lacksPermission(`${permission}: read`, error) : error;
}
