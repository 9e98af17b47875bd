// How a forge package introduces itself. Commands, configuration keys and hints are derived from these values.
import type { Clock } from "@x/backoff";
import type { Manifest, Normaliser } from "@x/format";
import type { Forge } from "./forge.js";

/** One choice, which is both a key of the configuration (`api_url`) and a flag (`--api-url`). */
export interface Setting {
  /**
   * A `path` is absolute, and in the configuration may start with `~/`. So is a `file`, but its flag takes a
   * relative one too. In the configuration, a `command` may also be a list of its words.
   */
  type: "boolean" | "count" | "text" | "path" | "file" | "command";
  help: string;
  /** For the message about a text that is missing. */
  example?: string;
  /** A boolean that is true unless it is turned off. Its flag is `--no-NAME`, which `help` describes. */
  onByDefault?: boolean;
  /** A way to log in. A mirror has at most one. */
  isLogin?: boolean;
  /** It goes only with `token_env` or `token_command`. */
  needsToken?: boolean;
}

/** What the user chose, with the names in camel case. A forge's own settings are among them. */
export interface Settings {
  host?: string;
  apiUrl?: string;
  /** Take an `apiUrl` of plain HTTP beyond loopback, on a forge that offers this setting. */
  allowHttp?: boolean;
  /** The name of the environment variable that holds a token. */
  tokenEnv?: string;
  /** A command that prints a token, as a line or as its words. `tokenFromCommand` of `@x/forge-http` runs it. */
  tokenCommand?: string | readonly string[];
  /** The paths of a PEM certificate and its key, for a server that demands one. */
  clientCert?: string;
  clientKey?: string;
  concurrency?: number;
}

export interface AccountOptions<Transport = unknown> {
  /** Replaces the network, as a `Transport` of `@x/forge-http` does. */
  transport?: Transport;
  clock?: Clock;
  signal?: AbortSignal;
  /** For what concerns the server as a whole and stops nothing, such as the end of its API's version. */
  onWarning?: (warning: { message: string; hint: string }) => void;
}

export interface OwnedProject {
  /** The forge's own id, which a rename keeps. */
  id: number;
  /** With its owner, as in `acme/widgets`. */
  name: string;
  /** A wildcard's `forks = false` and `archived = false` go by these. */
  fork?: boolean;
  archived?: boolean;
}

/** A server and a login. The mirrors of one account share its quota and its connections. */
export interface Account<Chosen extends Settings = Settings> {
  /** `resetAt` is in epoch milliseconds. */
  limiter: { concurrency: number; quota: { limit: number; remaining: number; resetAt: number } | undefined };
  /** One project, as `syncMirror` takes it. This makes no request. */
  project(name: string, settings: Chosen): Forge;
  listProjects(owner: string, signal?: AbortSignal): Promise<OwnedProject[]>;
}

/** Every command loads every provider, even `--help`, so a provider imports its client only in `connect`. */
export interface ForgeProvider<Chosen extends Settings = Settings, Transport = unknown> {
  /** Its command, its key in the configuration, and the `provider` of its manifests. */
  name: string;
  aliases?: readonly string[];
  /** What its command does. */
  help: string;
  /** How a project is written, such as `OWNER/REPOSITORY`. */
  projectForm: string;
  /** Its own settings by key, and any common ones (`settingsOf` in `@x/config`) that it describes differently. */
  settings: Readonly<Record<string, Setting>>;
  /** What to write instead, for keys that people may carry over from another forge. */
  hints?: Readonly<Record<string, string>>;
  /** Each gives the name in its normal form, or throws; an `ArgumentError` says what was meant. */
  check: {
    project: (text: string) => string;
    owner: (text: string) => string;
    /** With this, the command takes a host before the project, and the configuration requires `host`. */
    host?: (text: string) => string;
    apiUrl?: (text: string, settings: Settings) => string;
  };
  normaliser: Normaliser;
  /** The API's root where `apiUrl` is not given. */
  defaultApiUrl(settings: Chosen): string;
  /** Whether anyone at all can see everything that this mirror holds. */
  isPublic(manifest: Manifest): boolean;
  /** This makes no request. */
  connect(settings: Chosen, options?: AccountOptions<Transport>): Promise<Account<Chosen>>;
}
