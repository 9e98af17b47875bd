export { redact, trustProblemIn, type TrustProblem } from "@x/git";
export type { Identity } from "./commit/commit-text.js";
export type { TransactOptions } from "./commit/committer.js";
export type { Transaction } from "./commit/transaction.js";
export type { Change, DirectoryEntry } from "./commit/tree.js";
export {
  PushError,
  TransactionError,
  type PushErrorCode,
  type PushFailureKind,
  type PushFailureReason,
  type TransactionErrorCode,
} from "./errors.js";
export { isBranchName } from "./git/branch.js";
export { initRepo, type InitOptions } from "./init.js";
export type { PushDaemon } from "./push/daemon.js";
export type { PushDaemonEvents, PushDaemonStatus } from "./push/events.js";
export type { PushDaemonOptions } from "./push/options.js";
export { openRepo, type Repository, type TransactResult } from "./repository.js";
