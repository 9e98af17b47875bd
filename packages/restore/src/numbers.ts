import { bundlePath, SET_ASIDE_STEP, type ItemKey } from "@x/format";

/** A number on the target. The sigil "!" stands for a sequence that only reviews draw on. */
export interface Slot {
  sigil: "#" | "!";
  number: number;
}

export function slotName({ sigil, number }: Slot): string {
  return `${sigil}${number}`;
}

export interface NumberOptions {
  /** Whether the source's issues and reviews share one sequence. */
  isShared: boolean;
  /** Whether an item goes into the target's own sequence for reviews. Default: none does. */
  isApart?: ((key: ItemKey) => boolean) | undefined;
  /** What an earlier run has made. It holds although the mirror has changed since. */
  earlier?: {
    reviewOffset: number | undefined;
    /** By the ids of what has them, placeholders included. */
    slots: Map<string, Slot>;
    /** No number up to these can be given out any more. */
    highest: Record<Slot["sigil"], number>;
  };
}

/** The numbers that items get on a target. */
export class Numbers {
  readonly #slots = new Map<string, Slot>();
  readonly #referred = new Map<string, ItemKey>();
  readonly #isShared: boolean;
  /** What is added to a review's number. It is 0 unless the source counts its reviews apart and the target does not. */
  readonly reviewOffset: number;

  constructor(keys: readonly ItemKey[], { isShared, isApart, earlier }: NumberOptions) {
    this.#isShared = isShared;
    const usual = keys.filter(({ number }) => number < SET_ASIDE_STEP);
    const lastIssue = usual.reduce(
      (last, { kind, number }) => (kind.isReview ? last : Math.max(last, number)),
      0,
    );
    const offset = (this.reviewOffset = earlier?.reviewOffset ?? (isShared || isApart ? 0 : lastIssue));
    const highest = { "#": 0, "!": 0, ...earlier?.highest };
    const taken = new Set(Array.from(earlier?.slots.values() ?? [], slotName));
    for (const { sigil, number } of earlier?.slots.values() ?? [])
      highest[sigil] = Math.max(highest[sigil], number);
    const sigilOf = (key: ItemKey): Slot["sigil"] => (isApart?.(key) ? "!" : "#");

    const keptSlot = (key: ItemKey): Slot | undefined => {
      const { kind, number } = key;
      const slot = { sigil: sigilOf(key), number: number + (kind.isReview ? offset : 0) };
      const isFree = slot.number > (earlier?.highest[slot.sigil] ?? 0) && !taken.has(slotName(slot));
      // Keeping a shared number in the reviews' own sequence would take a placeholder for every issue before it.
      const fits = slot.sigil === "!" ? !isShared : kind.isReview || offset === 0 || number <= offset;
      return number < SET_ASIDE_STEP && isFree && fits ? slot : undefined;
    };
    const rest = keys.filter((key) => {
      const slot = earlier?.slots.get(bundlePath(key)) ?? keptSlot(key);
      if (!slot) return true;
      this.#slots.set(bundlePath(key), slot);
      taken.add(slotName(slot));
      highest[slot.sigil] = Math.max(highest[slot.sigil], slot.number);
      return false;
    });
    // An item whose number the forge gave to another comes last. With its own, all new items would count on from there.
    for (const key of rest)
      this.#slots.set(bundlePath(key), { sigil: sigilOf(key), number: ++highest[sigilOf(key)] });
    for (const key of usual.toReversed())
      this.#referred.set(this.#referenceKey(key.kind.isReview, key.number), key);
  }

  of(key: ItemKey): Slot {
    return this.#slots.get(bundlePath(key)) ?? { sigil: "#", number: key.number };
  }

  /** Of the item that a text on the source means by this number. Undefined if the mirror has none. */
  referredTo(isReview: boolean, number: number): Slot | undefined {
    const key = this.#referred.get(this.#referenceKey(isReview, number));
    return key && this.of(key);
  }

  #referenceKey(isReview: boolean, number: number): string {
    return `${isReview && !this.#isShared ? "!" : "#"}${number}`;
  }
}
