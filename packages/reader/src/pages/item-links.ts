import { existsSync } from "node:fs";
import { keysFor, referenceOf, type Conversation } from "@x/briefing";
import { bundleFile, type ItemKey } from "@x/format";
import type { Links, Target } from "../markdown/links.js";
import { facetUrl, itemUrl, type Project, type Site } from "../site.js";

const SCHEMES = ["https:", "http:", "mailto:"];

function keyWithPage(site: Site, project: Project, keys: readonly ItemKey[]): ItemKey | undefined {
  return keys.find(
    (key) =>
      existsSync(bundleFile(project.mirror.dir, key, key.kind.files[0])) && !site.omits?.(project, key),
  );
}

/** Keeps the reader within the mirrors where they hold what a link means, since the forge may be gone. */
export function linksOf(site: Site, project: Project, item: Conversation): Links {
  const base = item.url ?? undefined;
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

  /** An address of the item's own forge gets the short name that it has there. */
  function onForge(url: URL): Target | undefined {
    if (!base?.startsWith(`${url.origin}/`)) return undefined;
    const sha = /\/(?:commits?|changes)\/([\da-f]{7})[\da-f]{33}$/.exec(url.pathname)?.[1];
    if (sha) return { href: url.href, label: sha };
    const keys = /\/\d+\/?$/.test(url.pathname) ? keysFor(project.mirror, url.href, base) : [];
    const [named] = keys;
    if (!named) return undefined;
    const key = keyWithPage(site, project, keys);
    const name = referenceOf(project.mirror, { kind: named.kind.name, number: named.number });
    return {
      href: key ? itemUrl(site, project, key) + url.hash : url.href,
      label: `${name}${url.hash && " (comment)"}`,
    };
  }

  function reference(text: string): string | undefined {
    for (const each of text.includes("/") ? site.projects : [project]) {
      const key = keyWithPage(site, each, keysFor(each.mirror, text));
      if (key) return itemUrl(site, each, key);
    }
    const keys = keysFor(project.mirror, text);
    // The served page of an item that is not mirrored says so. An export can only point to the forge.
    if (site.form === "served") return keys[0] && itemUrl(site, project, keys[0]);
    const sibling = keys.find(({ kind }) => kind.name === item.kind);
    return sibling && base?.replace(/\d+$/, String(sibling.number));
  }

  return {
    reference,
    person: (login) => facetUrl(site, project, "involves", login),
    address(link) {
      const url = URL.parse(link, base);
      const isAllowed = url !== null && SCHEMES.includes(url.protocol);
      return saved(link) ?? (isAllowed ? (onForge(url) ?? { href: url.href }) : undefined);
    },
  };
}
