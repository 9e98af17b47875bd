export type { Summary } from "./api/summary.js";
export type { Check } from "./check/check.js";
export { RestoreError, type RestoreErrorCode } from "./errors.js";
export { describeDuration, type RestoreEvent } from "./events.js";
export { exportForGitea, type GiteaExport, type GiteaExportOptions } from "./gitea/export.js";
export { restoreSteps } from "./gitea/steps.js";
export {
  checkRestore,
  planRestore,
  restore,
  type CheckOptions,
  type CheckReport,
  type RestoreOptions,
  type RestoreReport,
} from "./restore.js";
export { findTarget } from "./target.js";
