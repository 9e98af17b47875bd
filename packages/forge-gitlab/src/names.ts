import { checkApiUrl as checkAnyApiUrl, plainHttpRule } from "@x/forge-http/address";
import { checkHost as checkAnyHost, wrongName, type Settings } from "@x/mirror/read";

const SEGMENT = /^(?!\.+$)[\w.][\w.-]{0,254}$/;

function isPath(text: string, minSegments: number): boolean {
  const segments = text.split("/");
  return (
    segments.length >= minSegments && segments.every((part) => SEGMENT.test(part)) && !text.endsWith(".git")
  );
}

/** Requires a host name, with a port if need be. */
export function checkHost(text: string): string {
  return checkAnyHost(text, "gitlab.com", "/api/v4");
}

export function checkApiUrl(text: string, { allowHttp }: Settings): string {
  return checkAnyApiUrl(text, { http: plainHttpRule(allowHttp), example: "https://HOST/api/v4" });
}

/** Requires GROUP/PROJECT, with any subgroups between. */
export function checkProject(text: string): string {
  if (isPath(text, 2)) return text;
  const path = text.trim().replace(/^(?:[a-z+]+:\/\/[^/]+\/|[^@/]+@[^:/]+:)/i, "");
  const meant = (path.split(/\/-\/|[?#]/)[0] ?? "").replace(/^\/+|\/+$|\.git\/?$/g, "");
  throw wrongName(
    "The project must be written as GROUP/PROJECT.",
    text,
    isPath(meant, 2) && meant,
    "acme/tools/widgets",
  );
}

export function checkGroup(text: string): string {
  if (isPath(text, 1)) return text;
  throw wrongName("The group must be written as GROUP or GROUP/SUBGROUP.", text, false, "acme/tools");
}
