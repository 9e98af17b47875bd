// The reading side: it needs neither the lock nor write access, and loads none of the sync loop.
export {
  ATTACHMENTS_DIRECTORY,
  ATTACHMENTS_INDEX,
  findAttachment,
  publishableAttachments,
  readAttachments,
  type Attachment,
  type SavedAttachment,
} from "./attachments/index-file.js";
export {
  codeOf,
  messageOf,
  MirrorError,
  PrintableError,
  unlessMissing,
  type MirrorErrorCode,
} from "./errors.js";
export {
  bundleFile,
  listBundles,
  missingFiles,
  readMeta,
  type Gap,
  type GoneReason,
  type SyncMeta,
  type Watch,
} from "./format/bundle.js";
export { APPROVAL_WORDS, isApproval } from "./approval.js";
export { EARLIER_DIRECTORY, earlierPath, readEarlier } from "./format/earlier.js";
export { readIndex, type Details, type IndexRow, type Summary } from "./format/index-file.js";
export { isRecord, parseJson, readBytes, readIntactJson, readJson, unlessDamaged } from "./format/json.js";
export {
  AUTHENTICATED_MARK,
  bundlePath,
  CHANGED_FILE,
  defineKind,
  INDEX_FILE,
  MANIFEST_FILE,
  META_FILE,
  parseBundlePath,
  requiredFiles,
  STATE_DIRECTORY,
  WARNING_FILE,
  withoutDraftReleases,
  withoutSecrets,
  type ItemKey,
  type Kind,
  type Layout,
  type Part,
} from "./format/layout.js";
export {
  findManifest,
  isCaughtUp,
  isSameStamp,
  isWrittenByRustTool,
  readManifest,
  type Manifest,
  type RateLimit,
} from "./format/manifest.js";
export { ArgumentError, checkPath } from "./format/path.js";
export { serialise } from "./format/serialise.js";
export {
  checkMirror,
  forProvider,
  type MirrorStatus,
  type Problem,
  type StatusGap,
  type StatusOptions,
} from "./format/status.js";
export { checkHost, wrongName } from "./names.js";
export type * from "./provider.js";
export { printable, printableJson, shellWord } from "./text.js";
export {
  hasBotName,
  inOrder,
  isSpeech,
  loose,
  type Action,
  type AttachedFile,
  type ChangedFile,
  type Check,
  type EarlierText,
  type Entry,
  type Fields,
  type Item,
  type Normaliser,
  type Person,
  type Proposal,
  type ReadFile,
  type Release,
  type Thread,
  type Todo,
  type Verdict,
} from "./model.js";
