import type { Settings } from "@x/mirror/read";
import type { SyncSettings } from "./settings.js";

export interface PublishConfig {
  /** Without one, the history stays on this machine. In a wildcard's, `{name}` stands for the subdirectory. */
  remote?: string;
  /** Default: `main`. */
  branch?: string;
  /** Push even if the mirror is not known to be public. */
  allowPrivate?: boolean;
  /** Commit the saved attachments too. */
  attachments?: boolean;
  /** The remote is private, and should lose nothing. */
  everything?: boolean;
}

/** What the reading commands need to know. A mirror's own values replace those at the top of the file. */
export interface ReadingConfig {
  me: string[];
  maintainers: string[];
  /** The logins of programs that look like people. */
  bots?: string[];
  /** Each of these replaces the defaults of @x/briefing. */
  approvalWords?: string[];
  objectionWords?: string[];
  waitingLabels?: string[];
  parkedLabels?: string[];
  mergingLabels?: string[];
}

/** Commands, each as a line or as its words. A mirror's own replace those at the top of the file. */
export interface HookConfig {
  onFailure?: string | string[];
  onSuccess?: string | string[];
}

export interface MirrorConfig extends Settings, SyncSettings, ReadingConfig, HookConfig {
  /** The name of its forge. */
  provider: string;
  /** Such as `acme/widgets`, or `acme/*` for a wildcard. */
  project: string;
  /** Absolute. For a wildcard, the parent of the mirrors. */
  dir: string;
  /** For a wildcard: globs of the projects to leave out, and whether to take forks and archived ones. */
  exclude?: string[];
  forks?: boolean;
  archived?: boolean;
  publish?: PublishConfig;
  /** Its forge's own settings. */
  [setting: string]: unknown;
}

export interface Config extends ReadingConfig, HookConfig {
  /** The file that it was read from. */
  path: string;
  /** In milliseconds. */
  interval: number;
  mirrors: MirrorConfig[];
}
