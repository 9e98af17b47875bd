// What each page showed when it was loaded. Its buttons act on that, and not on what a later sync has brought.
import { createHash, randomUUID } from "node:crypto";
import type { Offer } from "@x/briefing";

export interface ShownPage {
  /** Its address from the site's root, to which its buttons lead back. */
  path: string;
  /** By the slug of each mirror. */
  offers: [slug: string, offer: Offer][];
  /** The ids of its rows, from top to bottom. */
  rows: string[];
  /** By the id of its row, when each snoozed item was snoozed. */
  snoozedAt: Record<string, string | undefined>;
  /** How many of its rows had news, and how many rows with news did not fit on it. */
  news: { shown: number; unshown: number };
}

/** What an action did. */
export interface Outcome {
  message: string;
  /** Where the page stood before it. */
  back: string;
  /** One for each time that its button was pressed, the latest first. */
  undoers: (() => void)[];
  /** Which button it was, on which page. */
  button: string;
  /** What it sent, which differs between two loads of that page if they showed different things. */
  form: string;
}

/** A tab can stay open while this many other pages are read. */
const PAGES_KEPT = 2000;
/** A page of every row of a large project is heavy, so the items are counted too. */
const ITEMS_KEPT = 50_000;
const OUTCOMES_KEPT = 100;

const sizeOf = ({ offers }: ShownPage): number =>
  offers.reduce((sum, [, { items }]) => sum + items.length, 0);

export class ShownPages {
  readonly #pages = new Map<string, ShownPage>();
  readonly #outcomes = new Map<string, Outcome>();
  readonly #unconfirmed = new Set<string>();
  #items = 0;

  /** Gives the id for the page's forms. Pages that show the same share one, so that reloading costs no room. */
  remember(page: ShownPage): string {
    const timeless = JSON.stringify(page, (key, value: unknown) =>
      key === "atMs" || key === "sinceMs" ? 0 : value,
    );
    const id = createHash("sha256").update(timeless).digest("hex").slice(0, 20);
    const kept = this.#pages.get(id);
    if (!kept) this.#items += sizeOf(page);
    this.#pages.delete(id);
    this.#pages.set(id, kept ?? page);
    for (const [oldId, old] of this.#pages) {
      if (oldId === id || (this.#pages.size <= PAGES_KEPT && this.#items <= ITEMS_KEPT)) break;
      this.#pages.delete(oldId);
      this.#items -= sizeOf(old);
    }
    return id;
  }

  page(id: string): ShownPage | undefined {
    return this.#pages.get(id);
  }

  /**
   * Gives the id by which the next page confirms it. After a second click, Undo takes back the first too. That click
   * may land on the page that the first one led to, where it `repeats` the first since nothing is left to do.
   */
  record(outcome: Outcome, repeats = false): string {
    const id = randomUUID();
    const last = [...this.#outcomes.values()].at(-1);
    const isSecondClick = last?.button === outcome.button && (repeats || last.form === outcome.form);
    const earlier = isSecondClick ? last.undoers : [];
    this.#outcomes.set(id, { ...outcome, undoers: [...outcome.undoers, ...earlier] });
    this.#unconfirmed.add(id);
    for (const old of [...this.#outcomes.keys()].slice(0, -OUTCOMES_KEPT)) {
      this.#outcomes.delete(old);
      this.#unconfirmed.delete(old);
    }
    return id;
  }

  outcome(id: string): Outcome | undefined {
    return this.#outcomes.get(id);
  }

  /** Gives an outcome only once, so that neither a reload nor Back confirms it again. */
  confirm(id: string): Outcome | undefined {
    return this.#unconfirmed.delete(id) ? this.#outcomes.get(id) : undefined;
  }
}
