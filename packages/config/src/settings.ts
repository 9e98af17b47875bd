// The settings that are both keys and flags. This entry point loads no parser, since `--help` needs it.
import type { SyncOptions } from "@x/mirror";
import type { ForgeProvider, Setting } from "@x/mirror/read";

const COMMON_SETTINGS: Record<string, Setting> = {
  token_env: {
    type: "text",
    example: "FORGE_TOKEN",
    isLogin: true,
    help: "use the token in this environment variable",
  },
  token_command: {
    type: "command",
    isLogin: true,
    help: "use the token that this prints; it runs without a shell, and again after a 401",
  },
  api_url: { type: "text", example: "https://HOST/api", help: "the API's root, if it is not the usual one" },
  client_cert: { type: "file", help: "show this PEM certificate to a server that demands one" },
  client_key: { type: "file", help: "its PEM key, unless the certificate's file holds it too" },
  concurrency: { type: "count", help: "requests at once" },
  attachments: { type: "boolean", help: "also save the uploaded files that bodies and comments link to" },
  code: { type: "boolean", help: "also save the code and the wiki, with every tip that they ever had" },
  lfs: { type: "boolean", help: "also save the code's LFS files, which GitHub charges to its owner" },
  release_files: { type: "boolean", help: "also save the files of releases" },
  everything: {
    type: "boolean",
    help: "all of the project but LFS files: closed items, attachments, release files, code and wiki",
  },
  reconcile: {
    type: "boolean",
    forOneRun: true,
    help: "check every open item now, and repair damaged files",
  },
  full_reconcile: {
    type: "boolean",
    forOneRun: true,
    help: "like --reconcile, but fetch even the items that look unchanged",
  },
  wait: {
    type: "boolean",
    forOneRun: true,
    help: "when the quota runs out, sleep until it is back and go on",
  },
};

/** The common settings that are for the sync loop, not for the forge. */
export interface SyncSettings {
  attachments?: boolean;
  code?: boolean;
  lfs?: boolean;
  releaseFiles?: boolean;
  /** Turns on those of the above, but `lfs`, that are not set. */
  everything?: boolean;
  reconcile?: boolean;
  fullReconcile?: boolean;
  wait?: boolean;
}

/** Those settings as options of `syncMirror`. */
export function syncOptionsOf(settings: SyncSettings): SyncOptions {
  const { everything, lfs, reconcile, fullReconcile, wait } = settings;
  const { attachments = everything, code = everything, releaseFiles = everything } = settings;
  return {
    attachments,
    code,
    lfs,
    releaseFiles,
    about: everything,
    reconcile: fullReconcile ? "full" : reconcile,
    wait,
  };
}

export interface NamedSetting extends Setting {
  /** In the file, such as `api_url`. */
  key: string;
  /** In a `MirrorConfig`, such as `apiUrl`. */
  property: string;
}

export function camelCase(key: string): string {
  return key.replace(/_./g, (match) => match.slice(1).toUpperCase());
}

/** The settings that every forge has, and then this forge's own. */
export function settingsOf(forge: ForgeProvider): NamedSetting[] {
  return Object.entries({ ...COMMON_SETTINGS, ...forge.settings }).map(([key, setting]) => ({
    ...setting,
    key,
    property: camelCase(key),
  }));
}

/** Each setting of any of these forges, once. A common one has its common help, and any other names its forges. */
export function settingsOfAll(forges: readonly ForgeProvider[]): NamedSetting[] {
  const byKey = new Map(forges.flatMap(settingsOf).map((setting) => [setting.key, setting]));
  return [...byKey.values()].map((setting) => {
    const names = forges.filter(({ settings }) => setting.key in settings).map(({ name }) => name);
    return { ...setting, help: COMMON_SETTINGS[setting.key]?.help ?? `${names.join(", ")}: ${setting.help}` };
  });
}

export function namesOf({ name, aliases = [] }: ForgeProvider): string[] {
  return [name, ...aliases];
}

/** For a hint: the line that names a project, for each forge. */
export function projectLines(forges: readonly ForgeProvider[]): string {
  return forges.map(({ name, projectForm }) => `${name} = "${projectForm}"`).join(" or ");
}

/** What the smallest entry needs, for a hint. */
export function entryLines(forges: readonly ForgeProvider[]): string {
  return `the lines [[mirror]], ${projectLines(forges.slice(0, 1))} and dir = "~/mirrors/NAME"`;
}
