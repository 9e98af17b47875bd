import { SET_ASIDE_STEP, type ItemKey } from "@x/format";

/** The numbers that items get on a target whose issues and reviews share one sequence. */
export class Numbers {
  readonly #numbers = new Map<string, number>();
  readonly #isShared: boolean;
  /** What is added to a review's number. It is 0 unless the source counts its reviews apart. */
  readonly reviewOffset: number;

  /** `isShared` tells whether the source has one sequence too. */
  constructor(keys: readonly ItemKey[], isShared: boolean) {
    this.#isShared = isShared;
    const usual = keys.filter(({ number }) => number < SET_ASIDE_STEP);
    const highest = (numbers: number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);
    this.reviewOffset = isShared
      ? 0
      : highest(usual.flatMap(({ kind, number }) => (kind.isReview ? [] : number)));
    const taken = new Set<number>();
    const rest = keys.filter(({ kind, number }) => {
      const kept = number + (kind.isReview ? this.reviewOffset : 0);
      if (number >= SET_ASIDE_STEP || taken.has(kept)) return true;
      taken.add(kept);
      this.#numbers.set(`${kind.name} ${number}`, kept).set(this.#referenceKey(kind.isReview, number), kept);
      return false;
    });
    // An item whose number the forge gave to another comes last. With its own, all new items would count on from there.
    const last = highest([...taken]);
    for (const [at, { kind, number }] of rest.entries())
      this.#numbers.set(`${kind.name} ${number}`, last + at + 1);
  }

  of({ kind, number }: ItemKey): number {
    return this.#numbers.get(`${kind.name} ${number}`) ?? number;
  }

  /** Of the item that a text on the source means by this number. Undefined if the mirror has none. */
  referredTo(isReview: boolean, number: number): number | undefined {
    return this.#numbers.get(this.#referenceKey(isReview, number));
  }

  #referenceKey(isReview: boolean, number: number): string {
    return `${isReview && !this.#isShared ? "!" : "#"}${number}`;
  }
}
