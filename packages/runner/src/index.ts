export * from "./config.js";
export * from "./outcome.js";
export * from "./publish.js";
export * from "./runs.js";
export type { MirrorResult, RunnerEvent, ScheduleOptions } from "./schedule/events.js";
export { syncAll } from "./schedule/sync-all.js";
export { watch, type WatchOptions } from "./schedule/watch.js";
