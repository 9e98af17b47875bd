// The addresses on a forge that the short forms in its texts stand for.
import type { Mirror } from "@x/briefing";
import { splitIdentity, type Dialect } from "@x/format";

/** What the forges put between a project's address and an item's number. */
export const ITEM_KINDS = "(?:issues(?:/incident)?|work_items|discussions|pulls?|merge_requests)";
const ITEM_END = new RegExp(String.raw`(?:/-)?/${ITEM_KINDS}/\d+$`);
const SHORT_NAME = /^(.*)([#!])(\d+)$/;

export class ForgeAddresses {
  readonly #dialect: Dialect;
  readonly #item: string;
  /** It has a path if the forge is installed below one. Neither this nor `project` ends in a slash. */
  readonly server: string;
  readonly project: string;

  /** `item` is the address of one of the mirror's items. */
  constructor({ manifest, normaliser: { dialect = {} } }: Mirror, item: URL) {
    this.#dialect = dialect;
    this.#item = item.href;
    const path = item.pathname.replace(ITEM_END, "");
    // Where a project's name can have more than two parts, only the API tells where the server's own path ends.
    const serverPath = dialect.hasSubgroups
      ? /^(.*)\/api\/v\d\/?$/.exec(URL.parse(manifest.api_url ?? "")?.pathname ?? "")?.[1]
      : path.split("/").slice(0, -2).join("/");
    this.server = item.origin + (serverPath && path.startsWith(`${serverPath}/`) ? serverPath : "");
    const isOnOwnerPage = dialect.ownerPath !== undefined && path.startsWith(dialect.ownerPath);
    this.project = isOnOwnerPage
      ? `${this.server}/${splitIdentity(manifest.identity).name}`
      : item.origin + path;
  }

  /** The whole address of an upload that a link names without its project. */
  ofUpload(link: string): string | undefined {
    const upload = this.#dialect.relativeUpload?.exec(link)?.[1];
    return upload && `${this.project}/${upload}`;
  }

  /** Where a link in the item's texts leads on the forge. */
  resolve(link: string): URL | null {
    const start = /^[^#?]/.test(link) ? this.#dialect.relativeTo : undefined;
    return URL.parse(this.ofUpload(link) ?? link, start ? this.project + start : this.#item);
  }

  /** Takes "#12", "!12" or "owner/name#12", and "name#12" where that means a project of the same group. */
  ofReference(text: string): URL | null {
    const [, name = "", sigil, number] = SHORT_NAME.exec(text) ?? [];
    if (number === undefined) return null;
    const parts = name === "" ? [] : name.split("/");
    const { hasSubgroups, issuePath = "/issues/", reviewPath } = this.#dialect;
    // Where all kinds share their numbers, the forge leads from an issue's address to whatever has that number.
    const kindPath = sigil === "#" ? issuePath : reviewPath;
    if (kindPath === undefined || parts.some((part) => /^\.+$/.test(part))) return null;
    if (!hasSubgroups && parts.length !== 0 && parts.length !== 2) return null;
    const owner = parts.length === 1 ? this.project.slice(0, this.project.lastIndexOf("/")) : this.server;
    const project = name === "" ? this.project : `${owner}/${name}`;
    return URL.parse(project + kindPath + number);
  }

  /** What stands before "#12" or "@1a2b3c4" in the short name of something in the project at this path. */
  nameOf(projectPath: string): string {
    const address = new URL(this.server).origin + projectPath.replace(/\/-$/, "");
    return address.toLowerCase() === this.project.toLowerCase() ? "" : address.slice(this.server.length + 1);
  }
}
