export type * from "./forge.js";
export { collectPages, expectRows, pagesAhead, type CollectionPage } from "./paging/collect.js";
export {
  PAGE_SIZE,
  positionAfter,
  readOffsetPage,
  type OffsetPosition,
  type PageRange,
  type Place,
} from "./paging/offset.js";
export * from "./read.js";
export { ABSENT, isTransient, lacksPermission, settleParts, unlessContradicted } from "./parts.js";
export { forgetEarlier } from "./store/earlier.js";
export { OtherServerError } from "./sync/destination.js";
export { settleAll } from "./settle.js";
export type { Modes } from "./store/permissions.js";
export { lockMirror, type Cache, type Store } from "./store/store.js";
export type { Phase, SyncEvent, SyncReport } from "./sync/report.js";
export { openSync, syncMirror, type Sync, type SyncOptions } from "./sync/sync.js";
export { digest, field, listedFrom, names, projectFrom, textField } from "./fields.js";
