// The pieces from which a page of your own can show a briefing.
export * from "./render/html.js";
export {
  briefingSections,
  headlineHtml,
  newsHtml,
  sourceList,
  type RowContent,
  type SectionOptions,
} from "./render/brief-sections.js";
