// Recognises the address of a page of the source that the target has too, other than an item's.
import type { PageView } from "@x/format";
import type { SourceRelease } from "./releases.js";
import type { Source } from "./source.js";

const PAGE_ADDRESS =
  /^https?:\/\/([^/]+)\/(.+?)(?:\/-)?\/(commit|compare|blob|tree|src|raw|wikis?|releases)\/(.+)/;
/** GitLab writes `TAG/downloads/FILE`, and the others `tag/TAG` and `download/TAG/FILE`. */
const RELEASE = /^(?:tag\/|download\/)?([^/?#]+)(?:\/(?:downloads\/)?([^?#]+))?/;

export interface OwnPages {
  hasCode: boolean;
  hasWiki: boolean;
  releases: readonly SourceRelease[];
  newTag(release: SourceRelease): string;
}

export interface Page {
  view: PageView;
  rest: string;
}

function releasePage(pages: OwnPages, path: string): Page | undefined {
  const [, tag, file] = RELEASE.exec(path) ?? [];
  const names = (name: string): string[] => [name, encodeURIComponent(name)];
  const release = pages.releases.find((each) => tag && names(each.tag).includes(tag));
  if (!release) return undefined;
  const rest = encodeURIComponent(pages.newTag(release));
  if (file === undefined) return { view: "release", rest };
  const isMirrored = release.files.some(({ name }) => names(name).includes(file));
  return isMirrored ? { view: "download", rest: `${rest}/${file}` } : undefined;
}

export function ownPage(source: Source, pages: OwnPages, address: string): Page | undefined {
  const [, host, project = "", word = "", path = ""] = PAGE_ADDRESS.exec(address) ?? [];
  if (!host || !source.isOwn(project, host)) return undefined;
  if (word === "releases") return releasePage(pages, path);
  if (word.startsWith("wiki")) return pages.hasWiki ? { view: "wiki", rest: path } : undefined;
  if (!pages.hasCode) return undefined;
  // Only Gitea's own addresses say what kind of ref they name, and it does without that too.
  const rest = word === "src" || word === "raw" ? path.replace(/^(branch|tag|commit)\//, "") : path;
  return { view: word === "commit" || word === "compare" || word === "raw" ? word : "file", rest };
}
