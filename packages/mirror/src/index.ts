export { scanLinks } from "./attachments/scan.js";
export type * from "./attachments/uploads.js";
export type * from "./forge.js";
export { collectPages, pagesAhead, type CollectionPage } from "./paging/collect.js";
export {
  positionAfter,
  readOffsetPage,
  sortKeysOf,
  type OffsetPage,
  type OffsetPosition,
  type PageRange,
} from "./paging/offset.js";
export { inPagesThatFit, PAGE_SIZE } from "./paging/page-size.js";
export * from "./read.js";
export * from "./access.js";
export * from "./answers.js";
export * from "./parts.js";
export * from "./setup.js";
export { watchForChecks } from "./plan/watches.js";
export { markFailed } from "./store/failure.js";
export { forgetDeleted, forgetEarlier } from "./store/forget.js";
export { checkDestination, OtherServerError, refuseAssumedServer } from "./sync/destination.js";
export { settleAll } from "./settle.js";
export { ROOT_MODES, type Modes } from "./store/permissions.js";
export { lockMirror, type Cache, type Store } from "./store/store.js";
export type { Phase, SyncEvent, SyncReport } from "./sync/report.js";
export { openSync, syncMirror, type Sync, type SyncOptions } from "./sync/sync.js";
export { listedFrom, projectFrom } from "./rows.js";
export { writeError } from "./store/write-error.js";
