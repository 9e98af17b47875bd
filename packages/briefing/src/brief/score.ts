/** What decides how soon an item comes in Up next. */
export interface Signals {
  /** Since a person last wrote or pushed. */
  quietDays: number;
  ageDays: number;
  /** On how many days I worked on it, with older days counting less. */
  myDays: number;
  /** The share of its author's items in which I take part. It is 1 for an item that already involves me. */
  joinRate: number;
  /** Since somebody asked for me by name. Infinity if nobody is waiting. */
  askedDays: number;
  /** Whether it is mine, and is my turn or blocked. */
  isBackWithMe: boolean;
  /** Whether it is ready, and I have been seen acting as a maintainer. */
  canMerge: boolean;
  isReview: boolean;
  isDraft: boolean;
}

/**
 * Higher comes first. Read it as the logarithm of the odds that I act on the item within a week, so that
 * 0.7 more means twice as likely. The weights are round numbers near a fit to a real project's history.
 */
export function score(signals: Signals): number {
  const { quietDays, ageDays, myDays, joinRate, askedDays, isBackWithMe, canMerge, isReview, isDraft } =
    signals;
  return (
    // A conversation that has stopped rarely starts again, and what has been open for long tends to stay so.
    -0.5 * Math.log1p(quietDays) -
    0.3 * Math.log1p(ageDays) +
    // People go on with what they were doing, and with those whom they usually work with.
    0.5 * Math.log1p(myDays) +
    0.8 * Math.log(joinRate) +
    // This is above the fit on purpose: who is asked by name should see it, even if they then decline.
    2 * 0.5 ** (askedDays / 7) +
    // The next step is mine.
    (isBackWithMe ? 0.5 : 0) +
    (canMerge ? 0.3 : 0) +
    // A change needs somebody to review and merge it, unless its author is still at work.
    (isReview && !isDraft ? 1.2 : 0)
  );
}
