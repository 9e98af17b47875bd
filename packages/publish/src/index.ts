export type { Snapshot } from "./commit.js";
export { checkBranch, checkRemote, destinationOf, type Destination } from "./destination.js";
export { PublishError, type PublishErrorCode } from "./errors.js";
export {
  checkOptions,
  publishLocked,
  publishMirror,
  type PublishOptions,
  type PublishReport,
} from "./publish.js";
export { pushFailure, type Deliver } from "./push.js";
export { textsInHistory } from "./erased-texts.js";
export { whyMaybePrivate } from "./privacy.js";
