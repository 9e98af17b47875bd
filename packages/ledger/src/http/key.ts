import { hash } from "node:crypto";

export const MAX_KEY_LENGTH = 255;

/** A string of RFC 8941, as the draft asks. Parameters may follow it, and mean nothing here. */
const QUOTED = /^"((?:[ !#-[\]-~]|\\["\\])*)"(?:;[ !#-+\--~]*)?$/;
/** What most clients send. It has no comma, which is how a header that was sent twice arrives. */
const BARE = /^[ !#-+\--~]+$/;

/** The key in an Idempotency-Key header, or undefined if the header is not valid. */
export function parseKey(header: string): string | undefined {
  const key = BARE.test(header) ? header : QUOTED.exec(header)?.[1]?.replace(/\\(.)/g, "$1");
  return key && key.length <= MAX_KEY_LENGTH ? key : undefined;
}

/** The ledger's id for a caller's key. The scope is hashed, since it may be a credential. */
export function requestId(scope: string, key: string): string {
  if (typeof scope !== "string" || scope === "") {
    throw new TypeError("scope must give a non-empty string that names the caller, such as an account's id.");
  }
  // As JSON, no two strings have the same bytes, not even ones with lone surrogates.
  return `${hash("sha256", JSON.stringify(scope), "base64url")}:${key}`;
}
