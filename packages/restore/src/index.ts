export { RestoreError, type RestoreErrorCode } from "./errors.js";
export { exportForGitea, type GiteaExport, type GiteaExportOptions } from "./gitea/export.js";
export { restoreSteps } from "./gitea/steps.js";
