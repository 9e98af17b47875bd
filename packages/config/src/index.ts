export {
  isWildcard,
  manifestIn,
  manifestsOf,
  mirrorDirectories,
  NAME_PLACEHOLDER,
  ownerOf,
  reservedNames,
} from "./directories.js";
export { ConfigError, mistakesIn, type MistakeAt } from "./errors.js";
export { defaultConfigPath, loadConfig, type LoadOptions } from "./load.js";
export { entryLines, namesOf, settingsOf, type NamedSetting } from "./settings.js";
export type { Config, MirrorConfig, PublishConfig, ReadingConfig } from "./types.js";
