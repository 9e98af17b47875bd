import { HttpError } from "./errors.js";

export function isToken(text: string): boolean {
  return /^[\x21-\x7e]+$/.test(text);
}

/** Gives a token without the white space that pasting adds. `source` says where it came from. */
export function checkToken(text: string, source: string): string {
  const token = text.trim();
  if (isToken(token)) return token;
  throw new HttpError("ERR_BAD_ARGUMENT", `${source} is empty, or holds characters that no token has.`, {
    hint: "It must hold the token alone.",
  });
}

/** Reads the token in an environment variable. */
export function tokenFromEnvironment(name: string): string {
  const value = process.env[name];
  // A token given by mistake in place of the name must not be echoed.
  const shown = /^[A-Z_][A-Z\d_]{0,39}$/.test(name) ? name : "named for the token";
  if (value !== undefined) return checkToken(value, `The environment variable ${shown}`);
  throw new HttpError("ERR_BAD_ARGUMENT", `The environment variable ${shown} is not set.`, {
    hint: "Export the token in a variable, and give that variable's name, without a $.",
  });
}
