// Commits and pushes one mirror. It loads no TOML code.
export type { Snapshot } from "./publish/commit.js";
export { publishMirror, type PublishOptions, type PublishReport } from "./publish/publish.js";
