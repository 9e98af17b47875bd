export { forAssistant } from "./assistant/mirror.js";
export { brief, type Brief, type BriefOptions } from "./brief/brief.js";
export { listSnoozed, snooze, unsnooze, type Snoozed, type SnoozeOptions } from "./brief/snooze.js";
export type { Quote } from "./activity/quotes.js";
export { outlineOf, type Line, type Outline, type OutlineSection } from "./render/outline.js";
export { parseSince, parseUntil } from "./when.js";
export { mentionsIn } from "./activity/prose.js";
export { newSince } from "./brief/new-steps.js";
export { fitChars, fitScreen, type Render, type Rendered } from "./brief/trim.js";
export type { Briefing, BriefItem, BriefSource, Section } from "./brief/types.js";
export { removeOrphanCaches, type CacheOptions, type Progress } from "./cache/directory.js";
export type { Conventions } from "./conventions.js";
export { BriefingError, type BriefingErrorCode } from "./errors.js";
export { forget, keyToForget, type Forgotten } from "./forget.js";
export { SORTS } from "@x/query";
export { list, namesIn, type ListOptions } from "./list.js";
export type { Filter, Found } from "./search/results.js";
export { search, type Hit, type SearchOptions } from "./search/search.js";
export { briefingHtml } from "./render/brief-html.js";
export { briefingMarkdown } from "./render/brief-markdown.js";
export { briefingText } from "./render/brief-text.js";
export { conversationText } from "./render/conversation-text.js";
export { hitsText, listTable, tabSeparated } from "./render/list-text.js";
export type { TerminalOptions } from "./render/terminal.js";
export { foundMarkdown } from "./render/list-markdown.js";
export { revealed } from "./invisible.js";
export {
  commentMarks,
  itemMarks,
  itemMarksWithState,
  marked,
  reviewMarks,
  snippetMarks,
} from "./render/marks.js";
export { deletedIn } from "./source/deleted.js";
export { followSources, type Sources } from "./source/follow.js";
export { newestFirst, type ListItem } from "./facts/facts.js";
export { followMirror, openMirror, referenceOf, type Mirror, type People } from "./source/mirror.js";
export { describeSource, statusOf, type SourceStatus } from "./source/status.js";
export { findItem, itemsMeant, keysFor, locate } from "./reference.js";
export { aboutItem, describeStep, type About, type AboutRow, type AboutSection } from "./render/about.js";
export { conversationMarkdown, diffMarkdown } from "./render/conversation-markdown.js";
export type { MarkdownOptions } from "./render/markdown.js";
export { shortNames } from "./render/sources.js";
export { age, plural } from "./words.js";
export {
  diff,
  diffChoices,
  filesOf,
  type Diff,
  type DiffChoices,
  type DiffFile,
  type DiffOptions,
} from "./show/diff.js";
export type { Since } from "./code/since.js";
export { diffText } from "./render/diff-text.js";
export { describeModes, describeNoPatch, describeSince, lacksPatches } from "./render/diff-words.js";
export { patchLines, type PatchLine } from "./show/patch.js";
export { fitConversation } from "./show/fit.js";
export {
  conversations,
  show,
  withoutSpam,
  type Conversation,
  type ReviewState,
  type ShowOptions,
} from "./show/show.js";
export { placesIn, renamedPlaces } from "./address.js";
export {
  isWithheld,
  screenedConversations,
  type ItemForSearch,
  type ScreenedConversation,
} from "./show/screened.js";
export { groupSteps, type Step, type StepGroup } from "./show/steps.js";
