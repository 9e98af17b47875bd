// Reads the configuration file. It loads no sync, ledger or git code.
export { mirrorDirectories } from "./config/directories.js";
export { defaultConfigPath, loadConfig } from "./config/load.js";
export type { Config, MirrorConfig, PublishConfig } from "./config/types.js";
export { RunnerError } from "./errors.js";
