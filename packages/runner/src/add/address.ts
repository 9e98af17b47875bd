// Takes an address apart. What its path means is for each forge to say.
import { RunnerError } from "../errors.js";

export interface Address {
  /** `ssh` stands for any remote that does not say how the server's web pages are reached. */
  scheme: "https" | "http" | "ssh" | undefined;
  /** In lower case, with the port of the web pages if it names one. A bare `OWNER/NAME` has none. */
  host: string | undefined;
  /** The path's parts, decoded. */
  path: string[];
}

const LONGEST = 4096;
const WITH_SCHEME = /^(?:git\+)?(https?|ssh|git|ssh\+git):\/\//i;
/** As for git, a colon before the first slash makes it `[USER@]HOST:PATH`. But `HOST:3000/` is a port. */
const SCP = /^(?:[^@/]+@(\[[^\]]+\]|[^:/]+):|([^@:/[]+):(?!\d+(?:\/|$)))(?!\/\/)(.*)$/;
const BEGINS_WITH_HOST = /^(localhost(\/|$)|[^/]*[.:])/i;

/** What was pasted may hold a password, so it is not repeated. */
export function notAnAddress(message: string): RunnerError {
  return new RunnerError("ERR_BAD_ARGUMENT", message, {
    hint: "Give the address of a project, an item or an owner as the browser shows it, or a git remote's.",
  });
}

function partsOf(path: string): string[] {
  try {
    return path.split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    throw notAnAddress("The address has a % that stands for no character.");
  }
}

function fromUrl(scheme: Address["scheme"], rest: string): Address {
  const url = URL.parse(`${scheme === "http" ? "http" : "https"}://${rest}`);
  if (!url || rest.startsWith("/")) throw notAnAddress("The address names no valid host.");
  return { scheme, host: scheme === "ssh" ? url.hostname : url.host, path: partsOf(url.pathname) };
}

export function parseAddress(pasted: string): Address {
  // Mail and chat programs put an address in angle brackets.
  const text = pasted.trim().replace(/^<(.*)>$/, "$1");
  if (text.length > LONGEST || !/^[^\s\p{Cc}]+$/u.test(text)) throw notAnAddress("That is not an address.");
  const [prefix, name] = WITH_SCHEME.exec(text) ?? [];
  if (prefix !== undefined) {
    const scheme = name?.toLowerCase();
    return fromUrl(scheme === "http" || scheme === "https" ? scheme : "ssh", text.slice(prefix.length));
  }
  if (/^([./~]|[\w+]+:\/\/)/.test(text)) throw notAnAddress("That is not the address of a forge.");
  const [, afterUser, host = afterUser, path = ""] = SCP.exec(text) ?? [];
  if (host !== undefined) return fromUrl("ssh", `${host}/${path}`);
  return BEGINS_WITH_HOST.test(text)
    ? fromUrl(undefined, text)
    : { scheme: undefined, host: undefined, path: partsOf(text) };
}
