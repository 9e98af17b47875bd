// What forge packages share in checking the names that people type.
import { ArgumentError, MirrorError } from "@x/format";
import type { Setting } from "./provider.js";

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

/** The setting of a forge whose servers are often installed without TLS. */
export const ALLOW_HTTP: Setting = {
  type: "boolean",
  help: "take an http:// API address beyond loopback; the token then travels in the clear",
};

/**
 * Requires a host name, with a port if need be. The bare host would mean HTTPS, so a pasted `http://` address
 * is corrected to the API at `apiPath` too.
 */
export function checkHost(text: string, example: string, apiPath?: string): string {
  if (isHost(text)) return text.toLowerCase();
  const [meant = ""] = text.trim().replace(SCHEME_AND_LOGIN, "").split("/");
  const message = "The host must be a bare name, without a scheme or a path.";
  if (apiPath === undefined || !isHost(meant) || !/^\s*http:/i.test(text))
    throw wrongName(message, text, isHost(meant) && meant, example);
  throw new ArgumentError("ERR_BAD_ARGUMENT", message, text, [
    meant,
    "--api-url",
    `http://${meant}${apiPath}`,
  ]);
}
