export { forAssistant } from "./assistant/mirror.js";
export { brief, type Brief, type BriefOptions } from "./brief/brief.js";
export { markRead } from "./read/acknowledge.js";
export { rememberMe, serverOf, withRememberedMe } from "./read/me.js";
export { withNews, type NewWords } from "./read/news.js";
export { readItem, type ReadItem, type ReadOptions } from "./read/read-item.js";
export type { Offer, Sighting } from "./read/sighting.js";
export {
  findSnoozed,
  listSnoozed,
  snooze,
  undoably,
  unsnooze,
  type Snoozed,
  type SnoozeOptions,
} from "./read/snooze.js";
export type { StateOptions } from "./read/state-paths.js";
export type { Quote } from "./activity/quotes.js";
export { outlineOf, type Line, type Outline, type OutlineSection } from "./render/outline.js";
export { parseSince, parseUntil } from "./when.js";
export { mentionsIn } from "./activity/prose.js";
export { newSince } from "./read/new-steps.js";
export { fitChars, fitScreen, keepOnly, type Render, type Rendered } from "./brief/trim.js";
export {
  hasNews,
  identify,
  type Briefing,
  type BriefItem,
  type BriefSource,
  type Section,
} from "./brief/types.js";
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
export { describeNews, newsLines, type NewsLine } from "./render/news-lines.js";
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
export {
  aboutItem,
  describeReactions,
  describeStep,
  headBranchOf,
  type About,
  type AboutRow,
  type AboutSection,
} from "./render/about.js";
export { conversationMarkdown, diffMarkdown } from "./render/conversation-markdown.js";
export { inline as inlineMarkdown, type MarkdownOptions } from "./render/markdown.js";
export { visibleProse } from "./assistant/visible-prose.js";
export { commentsOfEmptyReviews } from "./show/empty-reviews.js";
export { shortNames } from "./render/sources.js";
export { age, plural } from "./words.js";
export {
  diff,
  diffChoices,
  filesOf,
  threadsElsewhere,
  type Diff,
  type DiffChoices,
  type DiffFile,
  type DiffOptions,
} from "./show/diff.js";
export type { Since } from "./code/since.js";
export { diffText } from "./render/diff-text.js";
export {
  describeModes,
  describeNoPatch,
  describeSince,
  describeSuggestion,
  lacksPatches,
} from "./render/diff-words.js";
export { changedWords } from "./render/diff-changed-words.js";
export { patchLines, threadsOffLines, type PatchLine } from "./show/patch.js";
export { suggestionFinder, suggestionLines, type Suggestion } from "./show/suggestions.js";
export { threadLines, threadNotes, threadPlace, type ThreadLine } from "./show/thread-lines.js";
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
export {
  gistOfStep,
  newComments,
  overviewOf,
  RESOLUTION_UNKNOWN,
  threadState,
  type Overview,
} from "./show/overview.js";
