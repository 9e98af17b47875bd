import { conversationMarkdown, type Conversation } from "@x/briefing";
import { printableJson } from "@x/format";
import { parsePlainMarkdown } from "../markdown/parser.js";
import { sanitise } from "../markdown/sanitise.js";
import { ForgeAddresses } from "../pages/forge-address.js";
import type { Project } from "../site.js";

const FIELDS = [
  ...["title", "source", "kind", "number", "state", "draft", "author", "labels", "assignees", "milestone"],
  ...["created_at", "updated_at", "closed_at", "url"],
] as (keyof Conversation)[];
/** The address in a link or in a link's definition, if it has no scheme. */
const RELATIVE_LINK = /(?<=\]\(|\]: )\/?\w+\/[^\s()]+/g;

/** JSON is YAML too, and stays on its line. A viewer that knows no front matter must find no markup in it. */
function yamlValue(value: unknown): string {
  return printableJson(value ?? null, 0).replace(
    /<|!(?=\[)|[\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Outside its forge, a link to an upload leads nowhere without the project's address. Code is left as it is. */
function withWholeUploads(markdown: string, wholeOf: (link: string) => string | undefined): string {
  let links: Set<unknown> | undefined;
  return markdown.replace(RELATIVE_LINK, (link) => {
    const whole = wholeOf(link);
    if (!whole) return link;
    links ??= new Set(
      parsePlainMarkdown(markdown).flatMap(
        ({ children }) => children?.map((token) => token.attrGet("href") ?? token.attrGet("src")) ?? [],
      ),
    );
    return links.has(link) ? whole : link;
  });
}

/** If the export has the saved attachments, links to them stay as its index names them. */
export function markdownFile(project: Project, item: Conversation, hasAttachments = false): string {
  const fields = item.restricted ? [...FIELDS, "restricted" as const] : FIELDS;
  const frontMatter = fields.map((field) => `${field}: ${yamlValue(item[field])}\n`).join("");
  // Without the earlier texts, an export does not even tell that something was withdrawn.
  const body = conversationMarkdown(
    item.earlier ? item : { ...item, earlier_texts: { edited: 0, deleted: 0 } },
    { folds: true },
  );
  const url = URL.parse(item.url ?? "");
  const forge = url && new ForgeAddresses(project.mirror, url);
  const linked = withWholeUploads(body, (link) =>
    hasAttachments && project.attachments.forLink(link) ? undefined : forge?.ofUpload(link),
  );
  return `---\n${frontMatter}---\n\n${sanitise(linked)}`;
}
