export { APPROVAL_WORDS, isApproval } from "./approval.js";
export {
  attachmentIndex,
  ATTACHMENTS_DIRECTORY,
  ATTACHMENTS_INDEX,
  findAttachment,
  notSaved,
  publishableAttachments,
  readAttachments,
  type Attachment,
  type SavedAttachment,
} from "./attachments/index-file.js";
export { linksIn, replaceLinks, replaceProse } from "./attachments/links.js";
export {
  bundleFile,
  bundleReader,
  listBundles,
  missingFiles,
  parseMeta,
  readForgotten,
  promisedFiles,
  readMeta,
  unreadableFiles,
  type Gap,
  type GoneReason,
  type SyncMeta,
  type Watch,
} from "./bundle.js";
export { EARLIER_DIRECTORY, earlierPath, readEarlier } from "./earlier.js";
export {
  codeOf,
  isCaughtUpDespite,
  messageOf,
  MirrorError,
  PrintableError,
  unlessMissing,
  type MirrorErrorCode,
} from "./errors.js";
export { digest, field, groupBy, names, rowWithId, textField, unlessEmpty } from "./fields.js";
export { readIndex, type Details, type IndexRow, type Summary } from "./index-file.js";
export {
  fileTooLarge,
  isRecord,
  MAX_FILE_BYTES,
  parseJson,
  readBytes,
  readIntactJson,
  readJson,
  unlessDamaged,
  type Fields,
  type ReadFile,
} from "./json.js";
export {
  AUTHENTICATED_MARK,
  ABOUT_FILE,
  bundlePath,
  CODE_DIRECTORY,
  optionalFiles,
  OWNER_LABELS_FILE,
  RELEASE_FILES_DIRECTORY,
  WIKI_DIRECTORY,
  CHANGED_FILE,
  defineKind,
  FORGOTTEN_FILE,
  INDEX_FILE,
  MANIFEST_FILE,
  META_FILE,
  parseBundlePath,
  repositoryMark,
  requiredFiles,
  SET_ASIDE_STEP,
  STATE_DIRECTORY,
  WARNING_FILE,
  type ItemKey,
  type Kind,
  type Layout,
  type Part,
} from "./layout.js";
export {
  blankManifest,
  describeGap,
  EXTRA_GAPS,
  findManifest,
  hasBackfilled,
  isCaughtUp,
  isSameStamp,
  isWrittenByRustTool,
  readManifest,
  splitIdentity,
  type Manifest,
  type RateLimit,
} from "./manifest.js";
export { hasBotName } from "./bot-names.js";
export { publishedAt, inOrder, isSpamOrAbuse, isSpeech, withReactions } from "./entries.js";
export { loose } from "./loose.js";
export {
  HIDDEN_REASONS,
  type Label,
  type Milestone,
  type Reactions,
  type ReleaseNotes,
  type Action,
  type AttachedFile,
  type ChangedFile,
  type Check,
  type EarlierText,
  type Entry,
  type HiddenReason,
  type Item,
  type LineRange,
  type Particulars,
  type RecordedSuggestion,
  type Relation,
  type Normaliser,
  type Person,
  type Proposal,
  type Text,
  type Push,
  type Release,
  type ReleaseFile,
  type Revisions,
  type Thread,
  type Todo,
  type Verdict,
} from "./model.js";
export { ArgumentError, checkPath, withoutLinks, xdgDirectory } from "./path.js";
export { placesOf, withKeptNames } from "./places.js";
export * from "./privacy/left-out.js";
export * from "./privacy/places.js";
export * from "./privacy/read.js";
export * from "./privacy/restricted.js";
export * from "./privacy/rule.js";
export * from "./privacy/visibility.js";
export { LABELS_FILE, MILESTONES_FILE, parseLabels, parseMilestones, parseReleaseNotes } from "./planning.js";
export { readRows, splitRows } from "./rows.js";
export { joinRows, serialise, serialiseRow } from "./serialise.js";
export {
  checkMirror,
  forProvider,
  type MirrorStatus,
  type Problem,
  type StatusGap,
  type StatusOptions,
} from "./status.js";
export * from "./target.js";
export { printable, printableJson, shellWord } from "./text.js";
export { notMirrored, type NotMirrored } from "./not-mirrored.js";
export type { Dialect } from "./dialect.js";
export * from "./particulars.js";
export { fileAt, hunkUpTo, numberedLines, type NumberedLine } from "./patch.js";
export {
  listedReleaseFiles,
  readReleaseFiles,
  RELEASE_FILES_INDEX,
  type ReleaseFileEntry,
  type SavedFile,
} from "./release-files.js";
export { isIntact, sha256Of, sha256OfFile } from "./saved-files.js";
