// The addresses of the pages. The served reader and an exported site differ only in these.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ListItem, Mirror } from "@x/briefing";
import { bundlePath, type ItemKey, type Kind } from "@x/format";
import { Attachments, type SavedFile } from "./attachments.js";

export interface Project {
  mirror: Mirror;
  name: string;
  /** Its directory in every address. */
  slug: string;
  kinds: Kind[];
  attachments: Attachments;
}

export interface Site {
  form: "served" | "exported";
  /** What leads from the page to the top of the site. An export's is relative, so that it can be moved. */
  root: string;
  projects: readonly Project[];
  /** Whether an item of the mirror gets no page. */
  omits?: (project: Project, key: ItemKey) => boolean;
  /** Called for each saved file that a page shows. */
  onAttachment?: (file: SavedFile) => void;
}

export type Tab = "conversation" | "files";

const RESERVED = ["assets", "list", "search", "read", "snooze", "unsnooze", "undo", "me"];

/** Mirrors whose names would make the same slug are told apart by their directories. */
export function projectsOf(mirrors: readonly Mirror[]): Project[] {
  const slugOf = ({ manifest }: Mirror): string =>
    (manifest.identity.toLowerCase().match(/[a-z\d]+/g) ?? ["mirror"]).join("-").slice(-100);
  const slugs = [...RESERVED, ...mirrors.map(slugOf)];
  return mirrors.map((mirror) => {
    const slug = slugOf(mirror);
    const isShared = slugs.indexOf(slug) !== slugs.lastIndexOf(slug);
    const suffix = isShared ? `-${createHash("sha256").update(mirror.dir).digest("hex").slice(0, 8)}` : "";
    const attachments = new Attachments(mirror.dir);
    return {
      mirror,
      name: mirror.manifest.identity,
      slug: slug + suffix,
      kinds: kindsOf(mirror),
      attachments,
    };
  });
}

/** Leaves out a kind that not every project has, such as discussions, unless the mirror holds some. */
function kindsOf(mirror: Mirror): Kind[] {
  const { kinds } = mirror.normaliser.layout;
  return kinds.filter((kind) => kind.openList !== undefined || existsSync(join(mirror.dir, kind.directory)));
}

export function onlyProject({ projects }: Site): Project | undefined {
  return projects.length === 1 ? projects[0] : undefined;
}

export function projectOf(site: Site, { dir }: Pick<ListItem, "dir">): Project {
  const project = site.projects.find(({ mirror }) => mirror.dir === dir);
  if (!project) throw new Error(`${dir} is not one of the site's mirrors.`);
  return project;
}

export function keyOf({ mirror }: Project, item: Pick<ListItem, "kind" | "number">): ItemKey {
  const kind = mirror.normaliser.layout.kinds.find(({ name }) => name === item.kind);
  if (!kind) throw new Error(`${mirror.dir} has no kind "${item.kind}".`);
  return { kind, number: item.number };
}

export function itemUrl(site: Site, project: Project, key: ItemKey, tab: Tab = "conversation"): string {
  const path = `${site.root}${project.slug}/${bundlePath(key)}${tab === "files" ? "-files" : ""}`;
  return site.form === "served" ? path : `${path}.html`;
}

export function homeUrl(site: Site): string {
  return site.form === "served" ? site.root : `${site.root}index.html`;
}

/** The home page of one mirror. An export's overview has a part for each. */
export function projectUrl(site: Site, project: Project): string {
  return site.form === "served" ? `${site.root}${project.slug}/` : homeUrl(site);
}

export function searchUrl(site: Site): string {
  return `${site.root}${site.form === "served" ? "search" : "search.html"}`;
}

export function exportedListUrl(site: Site, project: Project, kind: Kind, state = "open", page = 1): string {
  return `${site.root}${project.slug}/${kind.directory}/${state}${page > 1 ? `-${page}` : ""}.html`;
}

export function listUrl(site: Site, project: Project | undefined, filter: Record<string, string>): string {
  const mirror = project && site.projects.length > 1 && { mirror: project.slug };
  return `${site.root}list?${new URLSearchParams({ ...mirror, ...filter }).toString()}`;
}

/** The items of a label or a person. An export has no page for each of them, so its search lists them. */
export function facetUrl(
  site: Site,
  project: Project,
  facet: "label" | "author" | "involves",
  value: string,
): string {
  if (site.form === "served") return listUrl(site, project, { state: "all", [facet]: value });
  const word = /\s/.test(value) ? `"${value.replaceAll('"', "")}"` : value.replaceAll('"', "");
  return `${searchUrl(site)}?${new URLSearchParams({ q: `${facet}:${word}` }).toString()}`;
}
