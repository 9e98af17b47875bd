import { invalidOption } from "../errors.js";

export interface Identity {
  name: string;
  email: string;
}

export interface CommitOptions {
  /** Default: git's configured identity, or a neutral one where there is none. */
  author?: Identity;
  /** Default: git's configured identity, or else the author. */
  committer?: Identity;
  /** Lines to end the message with, such as `{ "Request-Id": "7" }`. */
  trailers?: Record<string, string>;
}

const NOBODY: Identity = { name: "push-daemon", email: "push-daemon@localhost" };
const BREAKS_IDENTITY = /[\p{Cc}<>]/gu;

function identify(
  role: "author" | "committer",
  given: Identity | undefined,
  config: ReadonlyMap<string, string>,
  fallback: Identity,
): Identity {
  const field = (key: keyof Identity): string => {
    if (given === undefined) {
      const variable = `GIT_${role}_${key}`.toUpperCase();
      const configured =
        process.env[variable] ?? config.get(`${role}.${key}`) ?? config.get(`user.${key}`) ?? "";
      return configured.replace(BREAKS_IDENTITY, "").trim() || fallback[key];
    }
    const value: unknown = (given as Identity | null)?.[key];
    if (
      typeof value !== "string" ||
      value.search(BREAKS_IDENTITY) >= 0 ||
      (key === "name" && !value.trim())
    ) {
      throw invalidOption(`${role}.${key}`, "one line of text without angle brackets");
    }
    return value.trim();
  };
  return { name: field("name"), email: field("email") };
}

function trailerBlock(trailers: Record<string, unknown>): string {
  const lines = Object.entries(trailers).map(([key, value]) => {
    if (!/^[a-z0-9][a-z0-9-]*$/i.test(key)) {
      throw invalidOption("trailers", `keyed by letters, digits and hyphens, not by ${JSON.stringify(key)}`);
    }
    if (typeof value !== "string" || /[\0\r\n]/.test(value))
      throw invalidOption(`trailers.${key}`, "one line of text");
    return `${key}: ${value}\n`;
  });
  return lines.length > 0 ? `\n${lines.join("")}` : "";
}

function timestamp(now: Date): string {
  const minutes = Math.abs(now.getTimezoneOffset());
  const zone = String(Math.floor(minutes / 60) * 100 + (minutes % 60)).padStart(4, "0");
  return `${Math.floor(now.getTime() / 1000)} ${now.getTimezoneOffset() > 0 ? "-" : "+"}${zone}`;
}

export function checkMessage(message: unknown): string {
  if (typeof message !== "string" || message.trim() === "" || message.includes("\0")) {
    throw invalidOption("message", "text that is not blank and has no NUL");
  }
  return message.trim();
}

/** Checks the options before any work is done, and gives the function that writes the commit object. */
export function commitEncoder(
  options: CommitOptions,
  config: ReadonlyMap<string, string>,
): (tree: string, parent: string | undefined, message: string) => Buffer {
  const author = identify("author", options.author, config, NOBODY);
  const committer = identify("committer", options.committer, config, author);
  const trailers = trailerBlock(options.trailers ?? {});
  return (tree, parent, message) => {
    const when = timestamp(new Date());
    const headers = [
      `tree ${tree}`,
      ...(parent === undefined ? [] : [`parent ${parent}`]),
      `author ${author.name} <${author.email}> ${when}`,
      `committer ${committer.name} <${committer.email}> ${when}`,
    ];
    return Buffer.from(`${headers.join("\n")}\n\n${checkMessage(message)}\n${trailers}`);
  };
}
