/** What @x/ledger-postgres is built on. It changes with that package, and is not for applications. */
export { quote } from "./errors.js";
export { attachExecutor, Executor } from "./executor.js";
export { toFailure } from "./failure.js";
export { checkDuration, checkType, readCloseTimeout, readTtl, refuseUnknownOptions } from "./options.js";
export {
  ACCEPTED,
  checkId,
  checkState,
  recordOf,
  STATES,
  transitionOf,
  unknown,
  type Transition,
} from "./record.js";
export {
  LastingAttempt,
  Overruled,
  UndoableAttempt,
  type Beginning,
  type RequestStore,
  type Start,
} from "./request-store.js";
export { allows, checkChange, checkForgettable, FINISHED, mayStart } from "./states.js";
export { MAX_TIMER_MS, type Wait } from "./wait.js";
