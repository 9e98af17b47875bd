import { checkApiUrl as checkAnyApiUrl } from "@x/forge-http/address";
import { ArgumentError, MirrorError } from "@x/format";

export const GITHUB_API_URL = "https://api.github.com";

// Enterprise accounts end in an underscore and a suffix.
const OWNER = /^[a-z\d][\w-]{0,99}$/i;
const REPOSITORY = /^(?!\.\.?$)[\w.-]{1,100}$/;
const PASTED = /^(?:[a-z+]+:\/\/)?(?:[^@/]+@)?([\w-]+(?:\.[\w-]+)+(?::\d+(?=\/))?)[:/]([^?#]*)/i;

function isRepository(text: string): boolean {
  const [owner = "", name = "", ...rest] = text.split("/");
  return rest.length === 0 && OWNER.test(owner) && REPOSITORY.test(name) && !name.endsWith(".git");
}

export const DATA_RESIDENCY_HOST = /^(?:api\.)?([^.]+\.ghe\.com)$/i;

/** Enterprise Cloud with data residency has a host for its API, and Enterprise Server has a path. */
function apiUrlOf(host: string): string {
  const [, tenant] = DATA_RESIDENCY_HOST.exec(host) ?? [];
  return tenant ? `https://api.${tenant}` : `https://${host}/api/v3`;
}

/** GitHub's servers all speak HTTPS. */
export function checkApiUrl(text: string): string {
  return checkAnyApiUrl(text, { http: "never", example: "https://HOST/api/v3 or https://api.X.ghe.com" });
}

/** The correction for an API address that is written as Enterprise Server's, but is on ghe.com. */
export function apiUrlHint(apiUrl: string): string | undefined {
  const { host } = new URL(apiUrl);
  const isWrong = DATA_RESIDENCY_HOST.test(host) && apiUrl !== apiUrlOf(host);
  return isWrong ? `The API of this server is at: --api-url ${apiUrlOf(host)}` : undefined;
}

/** Requires OWNER/REPOSITORY. For a pasted address, the error says what to type instead. */
export function checkRepository(text: string): string {
  if (isRepository(text)) return text;
  const [, host = "github.com", path = text.trim()] = PASTED.exec(text.trim()) ?? [];
  const parts = path.split("/").filter(Boolean);
  const meant = (path === text.trim() ? parts : parts.slice(0, 2)).join("/").replace(/\.git$/, "");
  // A pasted address may hold a password, so it is not repeated.
  const message = "The repository must be written as OWNER/REPOSITORY.";
  if (!isRepository(meant))
    throw new MirrorError("ERR_BAD_ARGUMENT", message, { hint: "For example: acme/widgets" });
  const server = /^(www\.)?github\.com$/i.test(host) ? [] : ["--api-url", apiUrlOf(host)];
  throw new ArgumentError("ERR_BAD_ARGUMENT", message, text, [meant, ...server]);
}

export function checkOwner(text: string): string {
  if (OWNER.test(text)) return text;
  throw new MirrorError("ERR_BAD_ARGUMENT", "The owner must be the name of a user or an organisation.");
}
