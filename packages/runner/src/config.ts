// Reads the configuration file. It loads no sync, ledger or git code.
export { defaultConfigPath, loadConfig, mirrorDirectories } from "@x/config";
export type { Config, MirrorConfig, PublishConfig } from "@x/config";
export { RunnerError } from "./errors.js";
