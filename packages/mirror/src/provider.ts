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
  /** Given to `add`, it holds for the first sync and is not written to the configuration. */
  forOneRun?: boolean;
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

/** What a server answered to a request that carried no token. */
export interface AnonymousAnswer {
  status: number;
  /** With names in lower case. */
  headers: Readonly<Record<string, string | undefined>>;
  /** Undefined if the body is not JSON. */
  json: unknown;
}

/** A login that another program holds. */
export interface BorrowedLogin<Chosen extends Settings = Settings> {
  program: string;
  /** The settings that choose it. With none, it is what the forge uses by default. */
  settings: Partial<Chosen>;
}

/** What a login was found to be good for. */
export interface Access {
  /** As the forge spells it today: `acme/widgets`, or `acme/*` for an owner. */
  project: string;
  /** The forge's own id of a project. */
  id?: number;
  /** The login's name, then its teams below the project's owner. Empty without a login, and for a bot's. */
  me: string[];
  /** What could not be learned, and the scope that it takes. */
  notes: string[];
}

/** What it takes to get from an address to an entry of the configuration. */
export interface ForgeSetup<Chosen extends Settings = Settings, Transport = unknown> {
  /** The forge's name, for people. */
  title: string;
  /** For a host that is known to be this forge's: the host of its web pages, and its API. */
  knownServer(hostname: string): { host: string; apiUrl: string } | undefined;
  /** Where any other server has its API, below the place where it is installed. */
  apiPath: string;
  /** A route below the API's root, by whose answer the forge is recognised without a login. */
  probe: { path: string; recognises(answer: AnonymousAnswer): boolean };
  /**
   * What the path of a web page, a git remote or an API route may stand for, the likeliest first:
   * `acme/widgets`, or `acme/*` for an owner. `path` has the decoded parts below the server's root.
   */
  projectsAt(path: readonly string[]): string[];
  /** Whether no mirror can be made without a login. */
  needsLogin?: boolean;
  /** What to type for the forge's own command-line program to log in at a host. */
  loginCommand?(host: string): string;
  /** Settings of other forges that ask for what this one always does, such as `closed`. */
  alwaysOn?: readonly string[];
  /** The login that the forge's own command-line program has for this server, if any. This makes no request. */
  borrowLogin?(settings: Chosen, signal?: AbortSignal): Promise<BorrowedLogin<Chosen> | undefined>;
  /** Finds the first of `projects` that exists. If the login may not read it, the error names what is missing. */
  checkAccess(
    projects: readonly [string, ...string[]],
    settings: Chosen,
    options?: AccountOptions<Transport>,
  ): Promise<Access>;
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
  /** For settings without a token of their own: fits the variables that the login they borrow may come from. */
  loginVariables?(settings: Chosen): RegExp | undefined;
  /** Whether anyone at all can see everything that this mirror holds. */
  isPublic(manifest: Manifest): boolean;
  /** This makes no request. */
  connect(settings: Chosen, options?: AccountOptions<Transport>): Promise<Account<Chosen>>;
  /** Without this, the forge's mirrors can only be configured by hand. */
  loadSetup?(): Promise<ForgeSetup<Chosen, Transport>>;
}
