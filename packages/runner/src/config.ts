// Reads the configuration file. It loads no sync, ledger or git code.
import { loadConfig as load, type Config, type LoadOptions } from "@x/config";
import { DEFAULT_FORGES } from "./default-forges.js";

export { defaultConfigPath, mirrorDirectories } from "@x/config";
export type { Config, MirrorConfig, PublishConfig } from "@x/config";
export { RunnerError } from "./errors.js";

/** `loadConfig` of `@x/config`, with a default for `forges`. */
export function loadConfig(file?: string, { forges = DEFAULT_FORGES }: Partial<LoadOptions> = {}): Config {
  return load(file, { forges });
}
