export { RequestCoordinator, type AnyLedger, type CoordinatorOptions } from "./coordinator.js";
export {
  InProgressError,
  LedgerCorruptError,
  LedgerError,
  LedgerLimitError,
  LedgerLockedError,
  LedgerLossError,
  LedgerStateError,
  LedgerVersionError,
  LedgerWriteError,
  RequestConflictError,
  UnknownOutcomeError,
  type TimeSpan,
} from "./errors.js";
export { RequestFailedError, type Failure } from "./failure.js";
export type { AsJson } from "./json.js";
export { Ledger } from "./ledger.js";
export type { Recovery } from "./log/open.js";
export type { RepairReport } from "./log/repair.js";
export type { LedgerSnapshot } from "./log/snapshot.js";
export type { ListFilter } from "./log/record-index.js";
export type {
  CloseOptions,
  HandlerContext,
  LedgerOptions,
  ReadOptions,
  RepairOptions,
  ResolveContext,
  RunOptions,
} from "./options.js";
export type { LedgerRecord, RequestState, Settlement } from "./record.js";
