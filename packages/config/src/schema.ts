// The keys of the file, and what each may hold.
import { isAbsolute } from "node:path";
import { isRecord } from "@x/format";
import type { ForgeProvider } from "@x/mirror/read";
import * as v from "valibot";
import { expandHome } from "./places.js";
import { namesOf, projectLines, settingsOf } from "./settings.js";
import type { Config, MirrorConfig } from "./types.js";
import {
  absolutePath,
  boolean,
  command,
  count,
  duration,
  listOf,
  logins,
  say,
  table,
  text,
} from "./values.js";

const tokenCommand = command("pass show forge-token");

const EXAMPLE_REMOTE = "git@example.com:acme/widgets-issues.git";

const remote = v.pipe(
  text(EXAMPLE_REMOTE),
  v.transform(expandHome),
  v.check(
    (url) => isAbsolute(url) || /^[^/]+:/.test(url),
    say("It must be a URL or an absolute path.", `For example: "${EXAMPLE_REMOTE}"`),
  ),
);

export const PUBLISH_KEYS = {
  remote,
  branch: text("main"),
  allow_private: boolean,
  attachments: boolean,
  everything: boolean,
};

const publish = v.pipe(
  v.custom(
    (value) => typeof value !== "string",
    say("It must be true or a table.", 'Write: publish = { remote = "URL" }'),
  ),
  v.transform((value) => (typeof value === "boolean" ? (value ? {} : undefined) : value)),
  v.optional(
    table(PUBLISH_KEYS, {
      url: 'Did you mean "remote"?',
      now_private:
        "It is needed only once. Run: forge-sync publish DIR --remote URL --allow-private --now-private",
    }),
  ),
);

/** These may stand at the top of the file too, for every mirror. */
export const READING_KEYS = {
  me: logins,
  maintainers: logins,
  bots: logins,
  approval_words: listOf(text("LGTM")),
  objection_words: listOf(text("NACK")),
  waiting_labels: listOf(text("waiting for author")),
  parked_labels: listOf(text("on hold")),
  merging_labels: listOf(text("in merge queue")),
};

/** Like those for reading, the hooks may stand at the top of the file or in a mirror. */
export const HOOK_KEYS = {
  on_failure: command("notify-send forge-sync-failed"),
  on_success: command("curl -fsS https://example.com/ping"),
};

const glob = v.pipe(
  text("legacy-*"),
  v.maxLength(200, say("A glob has at most 200 characters.", "Write a list of shorter ones.")),
  v.regex(/^[^!]/, say('A glob cannot begin with "!".', "Give the project to keep an entry of its own.")),
  // No project has such a name, so the glob would silently leave nothing out.
  v.check(
    (each) => !/[\s,:]/.test(each.replace(/\{[^{}\s]*\}/g, "")),
    say("A glob holds no space, comma or colon.", 'Write each name apart: exclude = ["legacy-*", "website"]'),
  ),
);

export const WILDCARD_KEYS = { exclude: listOf(glob), forks: boolean, archived: boolean };

function hintForAll(keys: string[], hint: (key: string) => string): Record<string, string> {
  return Object.fromEntries(keys.map((key) => [key, hint(key)]));
}

function keysOf(forges: readonly ForgeProvider[]): v.ObjectEntries {
  const keys: v.ObjectEntries = {
    dir: absolutePath,
    publish,
    ...READING_KEYS,
    ...HOOK_KEYS,
    ...WILDCARD_KEYS,
  };
  for (const forge of forges) {
    for (const name of namesOf(forge)) keys[name] = text("acme/widgets");
    if (forge.check.host) keys.host = text(`${forge.name}.example.com`);
    for (const { key, type, example = "…" } of settingsOf(forge))
      keys[key] = {
        boolean,
        command: tokenCommand,
        count,
        path: absolutePath,
        file: absolutePath,
        text: text(example),
      }[type];
  }
  return keys;
}

/** A `[[mirror]]` of one forge. Without `forge`, it has the keys of all, so that a misspelt name is pointed out. */
function entrySchema(forges: readonly ForgeProvider[], forge?: ForgeProvider): v.GenericSchema {
  return table(keysOf(forge ? [forge] : forges), {
    ...hintForAll(Object.keys(keysOf(forges)), () => "Remove it. It is for another forge."),
    ...hintForAll(forges.flatMap(namesOf), () => "Begin another mirror with a line of its own: [[mirror]]"),
    ...hintForAll(["repo", "repository", "project"], () => `Write: ${projectLines(forges)}`),
    ...hintForAll(Object.keys(PUBLISH_KEYS), (key) => `Put it inside publish: publish = { ${key} = … }`),
    token: 'Keep the token in an environment variable, and name that: token_env = "FORGE_TOKEN"',
    interval: "Move it to the top of the file, above the first [[mirror]].",
    include: "A wildcard takes every project. Leave some out with exclude, or give each an entry.",
    path: 'Did you mean "dir"?',
    ...forge?.hints,
  });
}

export function forgeNamedIn(entry: unknown, forges: readonly ForgeProvider[]): ForgeProvider | undefined {
  return forges.find((forge) => isRecord(entry) && namesOf(forge).some((name) => name in entry));
}

type ConfigFile = Partial<Omit<Config, "path" | "mirrors">> & { mirror?: Partial<MirrorConfig>[] };

export function fileSchema(forges: readonly ForgeProvider[]): v.GenericSchema<unknown, ConfigFile> {
  const mirror = v.array(
    v.lazy((entry) => entrySchema(forges, forgeNamedIn(entry, forges))),
    say("It must be a list of tables.", "Begin each mirror with [[mirror]], in double brackets."),
  );
  return table(
    { interval: duration, ...READING_KEYS, ...HOOK_KEYS, mirror },
    hintForAll(
      Object.keys(keysOf(forges)),
      () => "It belongs to one mirror: put it below a line [[mirror]].",
    ),
  ) as v.GenericSchema<unknown, ConfigFile>;
}
