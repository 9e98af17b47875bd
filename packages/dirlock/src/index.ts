export { LockError, type LockErrorCode } from "./errors.js";
export type { LockHolder } from "./holder.js";
export { acquire, acquireSync, inspect, withLock, withLockSync } from "./lock.js";
export type { LockOptions } from "./options.js";
export type { Lock } from "./held-lock.js";
