// Turns a mirrored text into what is sent: with its author and date above it, new links, no effects, and a size that fits.
import type { Person, Target } from "@x/format";
import type { Attachments } from "../attachments.js";
import { placeholderFor, placeholdersIn } from "../file-links.js";
import { withNewLinks, withNewReferences, type LinkTargets } from "../links.js";
import type { OwnPages } from "../own-pages.js";
import type { Numbers } from "../numbers.js";
import { code, describeTime, loginOf, storable, withRemarks, type Remarks } from "../remarks.js";
import type { Source } from "../source.js";
import type { Markers } from "./markers.js";
import { quietText, quietTitle, type QuietTarget } from "./quiet.js";
import { split } from "./split.js";

/** Room for the lines that stand above each part of a text, and for the address that each upload gets. */
const [HEADING_BYTES, ADDRESS_BYTES] = [10_000, 400];
/** No text grows more than this when it is made quiet and its uploads get their addresses. */
const MOST_GROWTH = 12;

export interface WordingParts {
  source: Source;
  target: Target;
  numbers: Numbers;
  markers: Markers;
  attachments: Attachments;
  hasCode: boolean;
  pages: OwnPages;
}

/** `deed` is such as "opened this issue". */
export function byline(author: Person | null, deed: string, at: string | null): string {
  return `${code(loginOf(author).slice(0, 255))} ${deed} on ${describeTime(at)}.`;
}

export class Wording {
  readonly #parts: WordingParts;
  readonly #links: LinkTargets;
  readonly #quiet: QuietTarget;

  constructor(parts: WordingParts) {
    const { source, target, numbers, attachments, pages } = (this.#parts = parts);
    this.#quiet = { webUrl: target.project.webUrl, quietHost: target.quietHost };
    this.#links = {
      source,
      numbers,
      itemPath: ({ sigil, number }) => target.itemUrl({ isReview: sigil === "!", number }),
      pages,
      pagePath: (view, rest) => target.pageUrl(view, rest),
      filePath(address) {
        const name = attachments.nameOf(address);
        return name && placeholderFor(name);
      },
    };
  }

  readonly title = (title: string): string =>
    quietTitle(storable(withNewReferences(this.#links, title)), this.#quiet);

  /** For a text that has no author, and is short. */
  plain(text: string): string {
    return this.#quieten(withNewLinks(this.#links, text));
  }

  /** A text with its new links, in as many parts as it takes. `ownRemarks` have their new links already. */
  parts(
    text: string,
    remarks: Remarks,
    {
      ownRemarks = [],
      maxBytes = this.#parts.target.rules.maxTextBytes,
    }: { ownRemarks?: Remarks; maxBytes?: number } = {},
  ): string[] {
    const link = (each: string): string => withNewLinks(this.#links, each.replace(/\r\n?/g, "\n"));
    const room = maxBytes - HEADING_BYTES;
    const fits = (part: string): boolean =>
      part.length * MOST_GROWTH < room ||
      (part.length < room &&
        Buffer.byteLength(this.#quieten(part)) + placeholdersIn(part).length * ADDRESS_BYTES <= room);
    return split(
      withRemarks([...ownRemarks, ...remarks.map((remark) => remark && link(remark))], link(text)),
      fits,
    );
  }

  /** One of those parts, below its first line with the marker. `number` is given for an item's own text. */
  marked(
    { id, number }: { id: string; number?: number },
    firstLine: string,
    part: string,
    remarks: Remarks = [],
  ): string {
    const { markers, numbers, hasCode, source } = this.#parts;
    const choices = { hasCode, everything: source.everything };
    const marker = markers.write({ id, number, choices, reviewOffset: numbers.reviewOffset });
    return this.#quieten(withRemarks([`${firstLine} ${marker}`, ...remarks], part));
  }

  #quieten(text: string): string {
    // GitLab drops each "\r" before it looks for commands.
    return quietText(storable(text).replace(/\r\n?/g, "\n"), this.#quiet);
  }
}
