import { conversationMarkdown, type Conversation } from "@x/briefing";
import { printableJson } from "@x/format";
import { sanitise } from "../markdown/sanitise.js";

const FIELDS = [
  ...["title", "source", "kind", "number", "state", "draft", "author", "labels", "assignees", "milestone"],
  ...["created_at", "updated_at", "closed_at", "url"],
] as (keyof Conversation)[];

/** JSON is YAML too, and stays on its line. A viewer that knows no front matter must find no markup in it. */
function yamlValue(value: unknown): string {
  return printableJson(value ?? null, 0).replace(
    /<|!(?=\[)|[\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function markdownFile(item: Conversation): string {
  const fields = item.restricted ? [...FIELDS, "restricted" as const] : FIELDS;
  const frontMatter = fields.map((field) => `${field}: ${yamlValue(item[field])}\n`).join("");
  // Without the earlier texts, an export does not even tell that something was withdrawn.
  const body = conversationMarkdown(
    item.earlier ? item : { ...item, earlier_texts: { edited: 0, deleted: 0 } },
    { folds: true },
  );
  return `---\n${frontMatter}---\n\n${sanitise(body)}`;
}
