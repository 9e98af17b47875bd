// Recorded syncs, and their record. It loads no TOML and no git code.
export { listRuns, repairRuns, type Run } from "./runs/list.js";
export { recordedSync, type RecordedReport, type RecordedSyncOptions } from "./runs/sync.js";
export { checkRequestId } from "./runs/ids.js";
