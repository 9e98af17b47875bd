import { unescape } from "node:querystring";
import type { Setting } from "@x/git";

interface Login {
  /** The URL without its user name and password. */
  url: string;
  username: string;
  password: string | undefined;
}

const WITH_LOGIN = /^(https?:\/\/)([^/]*)@(.*)$/i;
/** A password typed with a slash in it. It is told from a port and path by what follows the colon not being digits. */
const WITH_SLASHED_PASSWORD = /^(https?:\/\/)([^/:[]*:(?!\d*\/).*)@(.*)$/i;
/** A shorter user name is no token, and hiding it everywhere would garble messages. */
const SHORTEST_TOKEN = 12;
/** The tokens that go as a user name alone. Any other lone name may await a password from the user's helpers. */
const LONE_TOKEN = /^(gh[opsru]_\w{20,}|github_pat_\w+|[0-9a-f]{40})$/;

function parseLogin(url: string): Login | undefined {
  const [, scheme = "", login, rest = ""] = WITH_LOGIN.exec(url) ?? WITH_SLASHED_PASSWORD.exec(url) ?? [];
  if (login === undefined) return undefined;
  const [username = "", ...password] = login.split(":");
  const isWhole = password.length > 0 || LONE_TOKEN.test(username);
  return { url: scheme + rest, username, password: isWhole ? password.join(":") : undefined };
}

/** The credentials in a URL, in each form in which a server might echo them. */
export function secretsOf(url: string): string[] {
  const login = parseLogin(url);
  if (!login) return [];
  const { username, password = "" } = login;
  const basic = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString("base64");
  const typed = username.length < SHORTEST_TOKEN ? [password] : [username, password];
  return [basic, ...typed, ...typed.map((secret) => unescape(secret))];
}

/** Settings under which no `insteadOf` rule rewrites `url`: the longest match wins, and this is the whole. */
export function pinUrl(url: string): Setting[] {
  return ["insteadOf", "pushInsteadOf"].map((rule) => [`url.${url}.${rule}`, url]);
}

const HELPER = `!f() { test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$PUSH_DAEMON_USERNAME" "$PUSH_DAEMON_PASSWORD"; }; f`;

/**
 * Moves a URL's password into the environment. Left in the URL, it would show in the list of
 * processes, and git would hand it to the user's credential helpers, to be stored.
 */
export function moveLoginToEnvironment(url: string): {
  url: string;
  settings: Setting[];
  env: Record<string, string>;
} {
  const login = parseLogin(url);
  if (login?.password === undefined) return { url, settings: [], env: {} };
  // The helper answers for this server alone, wherever a redirect leads. An empty value drops the others.
  const key = `credential.${login.url.split("/", 3).join("/")}.helper`;
  return {
    url: login.url,
    settings: [...pinUrl(login.url), [key, ""], [key, HELPER]],
    env: { PUSH_DAEMON_USERNAME: unescape(login.username), PUSH_DAEMON_PASSWORD: unescape(login.password) },
  };
}
