import { isAbsolute } from "node:path";
import { isWildcard, NAME_PLACEHOLDER } from "./directories.js";
import type { Place } from "./mistake.js";
import type { Config, MirrorConfig, PublishConfig } from "./types.js";
import { absolutePath, concurrency, expandHome, flag, logins, table, text, type Reader } from "./values.js";

const EXAMPLE_REMOTE = "git@example.com:acme/widgets-issues.git";

const remote: Reader<string> = (value, place) => {
  const url = expandHome(text(EXAMPLE_REMOTE)(value, place));
  if (isAbsolute(url) || /^[^/]+:/.test(url)) return url;
  throw place.mistake("It must be a URL or an absolute path.", `For example: "${EXAMPLE_REMOTE}"`);
};

const publishTable = table(
  { remote, branch: text("main"), allow_private: flag },
  new Map([["url", 'Did you mean "remote"?']]),
);

const publish: Reader<PublishConfig | undefined> = (value, place) => {
  if (typeof value === "boolean") return value ? {} : undefined;
  if (typeof value === "string")
    throw place.mistake("It must be true or a table.", 'Write: publish = { remote = "URL" }');
  const { allow_private: allowPrivate, ...rest } = publishTable(value, place);
  return { ...rest, allowPrivate };
};

const READERS = {
  github: text("acme/widgets"),
  gitlab: text("acme/tools/widgets"),
  host: text("gitlab.example.com"),
  dir: absolutePath,
  token_env: text("GITHUB_TOKEN"),
  gh: flag,
  glab: absolutePath,
  api_url: text("https://github.example.com/api/v3"),
  closed: flag,
  pacing: flag,
  concurrency,
  reconcile: flag,
  wait: flag,
  publish,
  me: logins,
  maintainers: logins,
};
export const MIRROR_KEYS = Object.keys(READERS);

const HINTS = new Map([
  ["token", 'Keep the token in an environment variable, and name that: token_env = "GITHUB_TOKEN"'],
  ["interval", "Move it to the top of the file, above the first [[mirror]]."],
  ["no_pacing", "Write: pacing = false"],
  ["path", 'Did you mean "dir"?'],
  ...["repo", "repository", "project"].map((key) => [key, 'Did you mean "github" or "gitlab"?'] as const),
  ...["remote", "branch", "allow_private"].map(
    (key) => [key, `Put it inside publish: publish = { ${key} = … }`] as const,
  ),
]);

const NOT_FOR = {
  github: {
    gitlab: "Begin another mirror with a line of its own: [[mirror]]",
    host: 'For Enterprise Server, write: api_url = "https://HOST/api/v3"',
    glab: "To use the GitHub CLI's login, write: gh = true",
  },
  gitlab: {
    gh: "Remove it. Without token_env, the login of glab is used.",
    closed: "Remove it. A GitLab mirror always holds the closed items.",
    pacing: "Remove it. GitLab tells its own limits.",
  },
};

function checkWildcard({ project, publish }: MirrorConfig, place: Place): void {
  const named = `${publish?.remote ?? ""} ${publish?.branch ?? ""}`.includes(NAME_PLACEHOLDER);
  if (isWildcard(project) && publish?.remote !== undefined && !named) {
    throw place.mistake(
      "Each of a wildcard's mirrors needs a remote or a branch of its own.",
      `Put ${NAME_PLACEHOLDER} in the remote, or add: branch = "mirror-${NAME_PLACEHOLDER}"`,
    );
  }
  if (named && !isWildcard(project))
    throw place.mistake(`${NAME_PLACEHOLDER} is only for a wildcard.`, "Write the name itself.");
}

/** Reads one `[[mirror]]`. */
export function readEntry(
  value: unknown,
  place: Place,
  people: Pick<Config, "me" | "maintainers">,
): MirrorConfig {
  const entry = table(READERS, HINTS)(value, place);
  const { github, gitlab, dir, token_env: tokenEnv, api_url: apiUrl, ...rest } = entry;
  const provider = github === undefined ? "gitlab" : "github";
  const project = github ?? gitlab;
  if (project === undefined)
    throw place.mistake(
      "It names no project.",
      'Add github = "OWNER/REPOSITORY" or gitlab = "GROUP/PROJECT".',
    );
  for (const [key, hint] of Object.entries(NOT_FOR[provider])) {
    if (key in entry) throw place.key(key).mistake(`It does not go with "${provider}".`, hint);
  }
  if (dir === undefined) throw place.key("dir").mistake("It is missing.", 'Add: dir = "~/mirrors/NAME"');
  if (tokenEnv !== undefined && (entry.gh || entry.glab))
    throw place
      .key(entry.gh ? "gh" : "glab")
      .mistake('It does not go with "token_env".', "Keep one of the two.");
  if (provider === "gitlab" && apiUrl !== undefined && tokenEnv === undefined)
    throw place
      .key("api_url")
      .mistake('It needs "token_env".', "Add that, or remove it: glab knows its own address.");
  const mirror: MirrorConfig = { ...people, ...rest, provider, project, dir, tokenEnv, apiUrl };
  checkWildcard(mirror, place.key("publish"));
  return mirror;
}
