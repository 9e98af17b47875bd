import { existsSync } from "node:fs";
import { keysFor, type Conversation } from "@x/briefing";
import { bundleFile, bundleReader, splitIdentity, type ItemKey } from "@x/format";
import { parseAddress } from "@x/query";
import { headingId, PageIds } from "../markdown/anchors.js";
import type { Links, Target } from "../markdown/links.js";
import { facetUrl, itemUrl, type Project, type Site } from "../site.js";
import { ForgeAddresses, ITEM_KINDS } from "./forge-address.js";

const SCHEMES = ["https:", "http:", "mailto:"];
/** A comment has the same anchor here as on the forge. */
const COMMENT = /^(?:issuecomment-|discussion_r|pullrequestreview-|discussioncomment-|note_)\d+$/;
const DESCRIPTION = /^(?:issue|discussion)-\d+$/;
/** The reader has no anchors for events, or for the files and lines of a diff. */
const ONLY_ON_FORGE =
  /^(?:event-\d|commitcomment-\d|commits-pushed-|ref-[a-z]+-|diff-[\da-f]{32}|discussion-diff-\d|[\da-f]{40})/;
/** The project's path, and what follows the item's number. */
const ITEM_PATH = new RegExp(String.raw`^(.+?)/${ITEM_KINDS}/\d+(.*?)/?$`, "i");
const FILES_TAB = /^\/(?:files|changes|diffs)$/;
const COMMIT_PATH = /^(.+?)(?:\/pulls?\/\d+)?\/(?:commits?|changes)\/([\da-f]{7})[\da-f]{33}$/;

interface Page {
  project: Project;
  key: ItemKey;
}

function pageOf(site: Site, project: Project, keys: readonly ItemKey[]): Page | undefined {
  const key = keys.find(
    (each) =>
      existsSync(bundleFile(project.mirror.dir, each, each.kind.files[0])) && !site.omits?.(project, each),
  );
  return key && { project, key };
}

/** An export has a page of changed files only for a review whose diff is mirrored. */
function hasFilesPage(site: Site, { project: { mirror }, key }: Page): boolean {
  return (
    key.kind.isReview &&
    (site.form === "served" || !!mirror.normaliser.diff?.(bundleReader(mirror.dir, key))?.length)
  );
}

/** The reader's address for a place on or below an item's page, if it has that place. */
function placeOn(site: Site, page: Page, url: URL, anchor: string): string | undefined {
  const conversation = itemUrl(site, page.project, page.key);
  if (COMMENT.test(anchor)) return `${conversation}#${anchor}`;
  const below = ITEM_PATH.exec(url.pathname)?.[2];
  if (below === "") {
    if (anchor === "" || anchor === "top") return conversation;
    if (ONLY_ON_FORGE.test(anchor)) return undefined;
    return `${conversation}#${DESCRIPTION.test(anchor) ? "description" : headingId(anchor)}`;
  }
  // GitLab names one commit or one version of the diff in the query.
  const isWholeDiff = FILES_TAB.test(below ?? "") && anchor === "" && !/_id=/.test(url.search);
  return isWholeDiff && hasFilesPage(site, page) ? itemUrl(site, page.project, page.key, "files") : undefined;
}

/** Keeps the reader within the mirrors where they hold what a link means, since the forge may be gone. */
export function linksOf(site: Site, project: Project, item: Conversation): Links {
  const { manifest, normaliser } = project.mirror;
  const ownUrl = URL.parse(item.url ?? "");
  const forge = ownUrl && new ForgeAddresses(project.mirror, ownUrl);
  // Where a file's address is only an id, its name is in the list of what is attached.
  const attached = [item, ...item.conversation].flatMap((each) => each.attached ?? []);
  const names = new Map(attached.map(({ url, name }) => [project.attachments.forLink(url)?.path, name]));

  function saved(link: string): Target | undefined {
    const file = project.attachments.forLink(link);
    if (!file) return undefined;
    site.onAttachment?.(file);
    const href = `${site.root}${project.slug}/attachments/${file.id}`;
    return { href, saved: { as: file.as, name: names.get(file.path) || file.name } };
  }

  /** A forge's pages can be on another host than its API, and then only this item's address tells of that host. */
  function keysIn(each: Project, url: URL): ItemKey[] {
    const { api_url, identity } = each.mirror.manifest;
    const onThisForge = forge && api_url === manifest.api_url;
    const known = onThisForge ? `${forge.server}/${splitIdentity(identity).name}/issues/1` : "";
    const keys = keysFor(each.mirror, url.href, known);
    return keys.length === 0 && each === project ? keysFor(each.mirror, url.href, ownUrl?.href) : keys;
  }

  /** As on the forge, a project that has a name now wins over one that had it before. */
  function mirrorOf(url: URL, name: string): { project: Project; keys: ItemKey[] } | undefined {
    const meant = site.projects.map((each) => ({ project: each, keys: keysIn(each, url) }));
    const having = meant.filter(({ keys }) => keys.length > 0);
    const isNamed = ({ project: { name: identity } }: (typeof meant)[number]): boolean =>
      `/${name}`.endsWith(`/${splitIdentity(identity).name.toLowerCase()}`);
    return having.find(isNamed) ?? having[0];
  }

  /** An address on the item's own forge gets the short name that it has there. */
  function targetOf(url: URL): Target & { isMirrored?: boolean } {
    const isOwnForge = forge && url.href.startsWith(`${forge.server}/`);
    const [, repository, sha] = COMMIT_PATH.exec(url.pathname) ?? [];
    const address = parseAddress(url.href);
    const anchor = address?.anchor ?? "";
    if (isOwnForge && repository && !COMMENT.test(anchor)) {
      const name = forge.nameOf(repository);
      return { href: url.href, label: `${name}${name && "@"}${sha}` };
    }
    if (!address) return { href: url.href };
    const mirror = mirrorOf(url, address.project);
    const page = mirror && pageOf(site, mirror.project, mirror.keys);
    const href = page && placeOn(site, page, url, anchor);
    const [, path = "", below = ""] = ITEM_PATH.exec(url.pathname) ?? [];
    const part = COMMENT.test(anchor)
      ? " (comment)"
      : FILES_TAB.test(below)
        ? " (files)"
        : below && undefined;
    const name = mirror?.project === project ? "" : isOwnForge ? forge.nameOf(path) : undefined;
    const reference = `${address.isReview ? normaliser.reviewSigil : "#"}${address.number}`;
    const label = name === undefined || part === undefined ? undefined : name + reference + part;
    return { href: href ?? url.href, label, isMirrored: mirror !== undefined };
  }

  function reference(text: string): string | undefined {
    if (!forge) {
      const page = pageOf(site, project, keysFor(project.mirror, text));
      return page && itemUrl(site, project, page.key);
    }
    const url = forge.ofReference(text);
    const target = url ? targetOf(url) : undefined;
    // In "issue#5", the word is seldom a project's name. GitLab too links it only if there is such a project.
    return /^[^/]+[#!]/.test(text) && !target?.isMirrored ? undefined : target?.href;
  }

  return {
    dialect: normaliser.dialect,
    ids: new PageIds(),
    reference,
    person: (login) => facetUrl(site, project, "involves", login),
    address(link) {
      const url = forge ? forge.resolve(link) : URL.parse(link);
      return saved(link) ?? (url && SCHEMES.includes(url.protocol) ? targetOf(url) : undefined);
    },
  };
}
