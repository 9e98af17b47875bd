import { checkApiUrl as checkAnyApiUrl, plainHttpRule } from "@x/forge-http/address";
import { checkHost as checkAnyHost, wrongName, type Settings } from "@x/mirror/read";

const NAME = /^(?!\.+$)[\w.-]{1,100}$/;
const PASTED_HOST = /^(?:[a-z+]+:\/\/[^/]+\/|[^@/]+@[^:/]+:|[\w-]+(?:\.[\w-]+)+\/(?=[^/]+\/[^/]))/i;

function isRepository(text: string): boolean {
  const parts = text.split("/");
  return parts.length === 2 && parts.every((part) => NAME.test(part)) && !text.endsWith(".git");
}

export function checkHost(text: string): string {
  return checkAnyHost(text, "codeberg.org", "/api/v1");
}

export function checkApiUrl(text: string, { allowHttp }: Settings): string {
  return checkAnyApiUrl(text, { http: plainHttpRule(allowHttp), example: "https://HOST/api/v1" });
}

/** Requires OWNER/REPOSITORY. For a pasted address, the error says what to type instead. */
export function checkRepository(text: string): string {
  if (isRepository(text)) return text;
  const [owner, name = ""] = text.trim().replace(PASTED_HOST, "").split(/[/?#]/).filter(Boolean);
  const meant = `${owner ?? ""}/${name.replace(/\.git$/, "")}`;
  const message = "The repository must be written as OWNER/REPOSITORY.";
  throw wrongName(message, text, isRepository(meant) && meant, "acme/widgets");
}

export function checkOwner(text: string): string {
  if (NAME.test(text)) return text;
  throw wrongName("The owner must be the name of a user or an organisation.", text, false, "acme");
}
