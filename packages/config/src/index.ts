export {
  directoriesOf,
  isWildcard,
  manifestIn,
  manifestsOf,
  mirrorDirectories,
  NAME_PLACEHOLDER,
  ownerOf,
  reservedNames,
} from "./directories.js";
export { ConfigError, mistakesIn, type MistakeAt } from "./errors.js";
export { loadConfig, salvageConfig, type LoadOptions } from "./load.js";
export { dataDirectory, defaultConfigPath, expandHome, withTilde } from "./places.js";
export { entryLines, namesOf, settingsOf, type NamedSetting } from "./settings.js";
export type { Config, HookConfig, MirrorConfig, PublishConfig, ReadingConfig } from "./types.js";
