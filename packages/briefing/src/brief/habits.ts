interface Tally {
  items: number;
  joined: number;
}

/** An author of whom little is known counts as this many items that went as all others do. */
const PRIOR_ITEMS = 2;

/** Counts in whose items the user takes part. A project's lead joins most, and a specialist few. */
export class Habits {
  readonly #all: Tally = { items: 0, joined: 0 };
  readonly #byAuthor = new Map<string | null, Tally>();

  count(author: string | null, hasJoined: boolean): void {
    let tally = this.#byAuthor.get(author);
    if (!tally) this.#byAuthor.set(author, (tally = { items: 0, joined: 0 }));
    tally.items++;
    this.#all.items++;
    if (!hasJoined) return;
    tally.joined++;
    this.#all.joined++;
  }

  /** Above 0 and below 1. */
  joinRate(author: string | null): number {
    const usual = (this.#all.joined + 0.5) / (this.#all.items + 2);
    const { items = 0, joined = 0 } = this.#byAuthor.get(author) ?? {};
    return (joined + PRIOR_ITEMS * usual) / (items + PRIOR_ITEMS);
  }
}
