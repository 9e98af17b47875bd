// Whether mirrors are sound and fresh.
export { healthOf, type AgeOptions, type Health } from "./health/judge.js";
export type { LastPublish } from "./health/last-publish.js";
export { checkDirectories, checkHealth, type HealthOptions } from "./health/rows.js";
export { mirrorsOnDisk, type MirrorOnDisk } from "./on-disk.js";
