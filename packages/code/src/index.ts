export { keepCommits, type KeepOptions } from "./commits.js";
export {
  branchPoint,
  commitAt,
  diffCommits,
  findCommits,
  findReview,
  listFiles,
  readFileAt,
  type FileChange,
} from "./diff.js";
export { RepositoryCopy, type FinishOptions } from "./copy.js";
export { CodeError, type CodeErrorCode } from "./errors.js";
export { lfsPath, scanLfs, usesLfs, type LfsScan } from "./lfs.js";
export type { UpdateOptions } from "./options.js";
export { formerTips, type FormerTip } from "./refs.js";
export type { Remote } from "./remote.js";
export { checkRepository } from "./repair.js";
export { changesSince, type Interdiff } from "./since.js";
export { updateRepository, type Update } from "./update.js";
