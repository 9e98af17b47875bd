export const DEFAULT_BRANCH = "main";

export interface PublishConfig {
  /** Without one, the history stays on this machine. In a wildcard's, `{name}` stands for the subdirectory. */
  remote?: string;
  /** Default: `main`. */
  branch?: string;
  /** Push even if the mirror is not known to be public. */
  allowPrivate?: boolean;
}

/** A project, or all those of an owner, and how to reach the forge. */
export interface Source {
  provider: "github" | "gitlab";
  /** OWNER/REPOSITORY or GROUP/PROJECT. In a configuration it may end in `/*`. */
  project: string;
  /** Required for GitLab. */
  host?: string;
  apiUrl?: string;
  /** The name of the environment variable that holds a token. */
  tokenEnv?: string;
  /** Use the GitHub CLI's login. */
  gh?: boolean;
  /** The absolute path of glab. */
  glab?: string;
  concurrency?: number;
  pacing?: boolean;
  closed?: boolean;
}

export interface MirrorConfig extends Source {
  /** Absolute. For a wildcard, the parent of the mirrors. */
  dir: string;
  reconcile?: boolean;
  wait?: boolean;
  publish?: PublishConfig;
  /** The entry's own, or else the file's. */
  me: string[];
  maintainers: string[];
}

export interface Config {
  /** The file that it was read from. */
  path: string;
  /** In milliseconds. */
  interval: number;
  me: string[];
  maintainers: string[];
  mirrors: MirrorConfig[];
}
