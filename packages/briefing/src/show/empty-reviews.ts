// A review without words is not shown, but people link to it all the same. They mean its comments on code.
import { isEmptyReview, type Step } from "./steps.js";

/** GitHub may date a comment one second after its review. */
const LEEWAY_MS = 1500;

/**
 * Gives each review that is not shown with the first of its comments. A step does not name its review, but people
 * write one review at a time, so that is the author's first comment on code since their review before.
 */
export function commentsOfEmptyReviews(steps: readonly Step[]): Map<Step, Step> {
  const timeOf = ({ type, at }: Step): number => Date.parse(at ?? "") + (type === "review" ? LEEWAY_MS : 0);
  const inOrder = steps
    .filter(({ type, thread }) => type === "review" || thread?.path)
    .sort((a, b) => timeOf(a) - timeOf(b));
  const firstComments = new Map<Step["author"], Step>();
  const found = new Map<Step, Step>();
  for (const step of inOrder) {
    const first = firstComments.get(step.author);
    if (step.type === "review") firstComments.delete(step.author);
    else firstComments.set(step.author, first ?? step);
    if (first && isEmptyReview(step)) found.set(step, first);
  }
  return found;
}
