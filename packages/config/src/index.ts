export { isWildcard, mirrorDirectories, mirrorsIn, NAME_PLACEHOLDER } from "./directories.js";
export { ConfigError } from "./errors.js";
export { defaultConfigPath, loadConfig } from "./load.js";
export { Place } from "./mistake.js";
export type { Config, MirrorConfig, PublishConfig, Source } from "./types.js";
