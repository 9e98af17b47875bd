// What forge packages share in checking the names that people type.
import { MirrorError } from "./errors.js";
import { ArgumentError } from "./format/path.js";

const HOST = /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?(:\d{1,5})?$/i;
const SCHEME_AND_LOGIN = /^(?:[a-z+]+:\/\/)?(?:[^@/]+@)?/i;

function isHost(text: string): boolean {
  return HOST.test(text) && URL.canParse(`https://${text}`);
}

/** Says what was `meant`, or else gives an example. What was pasted may hold a password, so it is not repeated. */
export function wrongName(
  message: string,
  given: string,
  meant: string | false,
  example: string,
): MirrorError {
  if (meant !== false) return new ArgumentError("ERR_BAD_ARGUMENT", message, given, [meant]);
  return new MirrorError("ERR_BAD_ARGUMENT", message, { hint: `For example: ${example}` });
}

/** Requires a host name, with a port if need be. */
export function checkHost(text: string, example: string): string {
  if (isHost(text)) return text.toLowerCase();
  const [meant = ""] = text.trim().replace(SCHEME_AND_LOGIN, "").split("/");
  throw wrongName(
    "The host must be a bare name, without https:// or a path.",
    text,
    isHost(meant) && meant,
    example,
  );
}
