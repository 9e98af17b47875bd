import { ArgumentError, MirrorError } from "@x/mirror/read";

const HOST = /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?(:\d{1,5})?$/i;
const SEGMENT = /^(?!\.+$)[\w.][\w.-]{0,254}$/;
const SCHEME_AND_LOGIN = /^(?:[a-z+]+:\/\/)?(?:[^@/]+@)?/i;

function isPath(text: string, minSegments: number): boolean {
  const segments = text.split("/");
  return (
    segments.length >= minSegments && segments.every((part) => SEGMENT.test(part)) && !text.endsWith(".git")
  );
}

function isHost(text: string): boolean {
  return HOST.test(text) && URL.canParse(`https://${text}`);
}

/** What was pasted may hold a password, so the errors do not repeat it. */
function refusal(message: string, given: string, meant: string | false, example: string): MirrorError {
  if (meant !== false) return new ArgumentError("ERR_BAD_ARGUMENT", message, given, [meant]);
  return new MirrorError("ERR_BAD_ARGUMENT", message, { hint: `For example: ${example}` });
}

/** Requires a host name, with a port if need be. */
export function checkHost(text: string): string {
  if (isHost(text)) return text.toLowerCase();
  const [meant = ""] = text.trim().replace(SCHEME_AND_LOGIN, "").split("/");
  throw refusal(
    "The host must be a bare name, without https:// or a path.",
    text,
    isHost(meant) && meant,
    "gitlab.com",
  );
}

/** Requires GROUP/PROJECT, with any subgroups between. */
export function checkProject(text: string): string {
  if (isPath(text, 2)) return text;
  const path = text.trim().replace(/^(?:[a-z+]+:\/\/[^/]+\/|[^@/]+@[^:/]+:)/i, "");
  const meant = (path.split(/\/-\/|[?#]/)[0] ?? "").replace(/^\/+|\/+$|\.git\/?$/g, "");
  throw refusal(
    "The project must be written as GROUP/PROJECT.",
    text,
    isPath(meant, 2) && meant,
    "acme/tools/widgets",
  );
}

export function checkGroup(text: string): string {
  if (isPath(text, 1)) return text;
  throw refusal("The group must be written as GROUP or GROUP/SUBGROUP.", text, false, "acme/tools");
}
