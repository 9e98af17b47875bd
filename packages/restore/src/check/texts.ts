// Compares the texts that were read back with those that must be there.
import { groupBy, printable, type Entry, type LocalFile } from "@x/format";
import type { Earlier } from "../api/earlier.js";
import { placeholderFor, placeholdersIn, replaceFileLinks } from "../file-links.js";
import { storable } from "../remarks.js";
import type { ExpectedText } from "./expected.js";

const SHOWN_BEFORE = 15;
const SHOWN = 50;

/** Servers trim a text, and some change the ends of its lines. */
function comparable(text: string): string {
  return storable(text).replace(/\r\n?/g, "\n").trim();
}

export function isSameSecond(a: string | null | undefined, b: string): boolean {
  return Math.floor(Date.parse(a ?? "") / 1000) === Math.floor(Date.parse(b) / 1000);
}

export class TextComparer {
  /** The addresses under which texts link to the attachments, with each one's file. */
  readonly fileLinks = new Map<string, LocalFile>();
  /** How many comments the target refused to put on their lines. */
  offLine = 0;
  readonly #attachments: ReadonlyMap<string, LocalFile>;
  readonly #markers: Earlier["markers"];
  /** By name, the addresses of releases' files. Unlike that of an upload, such an address need not end in the name. */
  readonly #listedAt: Map<string, string>;

  constructor(attachments: ReadonlyMap<string, LocalFile>, { markers, releases }: Earlier) {
    this.#attachments = attachments;
    this.#markers = markers;
    this.#listedAt = new Map(releases.flatMap(({ files }) => files.map(({ name, url }) => [name, url])));
  }

  /** Says where a text differs, to follow its name. Undefined if it does not. */
  difference(expected: string, found: string): string | undefined {
    const [ours, theirs] = [
      comparable(expected),
      comparable(this.#withPlaceholders(found, placeholdersIn(expected))),
    ];
    if (ours === theirs) return undefined;
    let at = 0;
    while (ours[at] === theirs[at]) at++;
    const piece = (text: string): string =>
      printable(text.slice(Math.max(0, at - SHOWN_BEFORE), at + SHOWN), SHOWN);
    return `differs: it has "${piece(theirs)}" for "${piece(ours)}"`;
  }

  /** Gives a sentence for each text that is missing or differs. Other texts may have been written since. */
  problems(expected: readonly ExpectedText[], entries: readonly Entry[]): string[] {
    const said = entries.filter(({ type }) => type === "comment" || type === "review");
    const byMarker = groupBy(said, ({ body }) => this.#markers.read(body)?.id);
    const byBody = groupBy(said, ({ body }) => comparable(body));
    const free = new Set(said);
    const take = (
      candidates: Iterable<Entry> = [],
      fits: (entry: Entry) => boolean = () => true,
    ): Entry | undefined => {
      for (const entry of candidates) if (fits(entry) && free.delete(entry)) return entry;
      return undefined;
    };
    const isLike = ({ at, verdict, line }: ExpectedText, entry: Entry): boolean =>
      (!at || isSameSecond(entry.at, at)) &&
      Boolean(verdict) === (entry.type === "review") &&
      Boolean(line) === Boolean(entry.thread);
    // Those that match in full go first, so that a changed text cannot take the place of another of the same second.
    const matched = expected.map((text) =>
      text.marker
        ? take(byMarker.get(text.marker))
        : take(
            byBody.get(comparable(text.body)),
            (entry) => isLike(text, entry) && entry.verdict === text.verdict,
          ),
    );
    return expected.flatMap((text, at) => {
      const entry = matched[at] ?? (text.marker ? undefined : take(free, (each) => isLike(text, each)));
      const copies = byMarker.get(text.marker ?? "")?.length ?? 0;
      const problem = !entry
        ? "is missing"
        : copies > 1
          ? `is there ${copies} times`
          : this.#problemOf(text, entry);
      return problem ? `${text.name} ${problem}` : [];
    });
  }

  /** Puts our own address of each of these attachments in the place of the target's. */
  #withPlaceholders(found: string, names: readonly string[]): string {
    const replace = (name: string, address: string): string | undefined => {
      const file = names.includes(name) ? this.#attachments.get(name) : undefined;
      if (file) this.fileLinks.set(address, file);
      return file && placeholderFor(name);
    };
    let text = names.length > 0 ? replaceFileLinks(found, replace) : found;
    for (const name of names) {
      const address = this.#listedAt.get(name);
      if (address) text = text.replaceAll(address, () => replace(name, address) ?? address);
    }
    return text;
  }

  #problemOf({ body, bodyOffLine, verdict, line }: ExpectedText, entry: Entry): string | undefined {
    const { thread } = entry;
    if (bodyOffLine !== undefined && !thread?.path) {
      this.offLine++;
      return this.difference(bodyOffLine, entry.body);
    }
    if (verdict && entry.verdict !== verdict)
      return `has the verdict "${entry.verdict ?? "none"}" for "${verdict}"`;
    if (line && !(thread?.path === line.path && thread.line === line.number))
      return `is not on line ${line.number} of ${line.path}`;
    return this.difference(body, entry.body);
  }
}
