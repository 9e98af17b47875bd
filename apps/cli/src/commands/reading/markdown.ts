// This brings a Markdown parser along. As a module of its own, it is loaded only when a command is asked for that format.
export { conversationMarkdown, diffMarkdown } from "@x/briefing";
