export type * from "./attachments/uploads.js";
export type * from "./forge.js";
export { collectPages, expectRows, pagesAhead, type CollectionPage } from "./paging/collect.js";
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
export { ABSENT, endsRun, isTransient, lacksPermission, settleParts, unlessContradicted } from "./parts.js";
export { watchForChecks } from "./plan/watches.js";
export { forgetEarlier } from "./store/earlier.js";
export { OtherServerError, refuseAssumedServer } from "./sync/destination.js";
export { settleAll } from "./settle.js";
export type { Modes } from "./store/permissions.js";
export { lockMirror, type Cache, type Store } from "./store/store.js";
export type { Phase, SyncEvent, SyncReport } from "./sync/report.js";
export { openSync, syncMirror, type Sync, type SyncOptions } from "./sync/sync.js";
export { digest, field, listedFrom, names, projectFrom, textField } from "./fields.js";
export { writeError } from "./store/write-error.js";
