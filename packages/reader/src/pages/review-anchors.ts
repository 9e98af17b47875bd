import { commentsOfEmptyReviews, type Step } from "@x/briefing";
import { markup, type Html } from "@x/briefing/html";

/** A review without words has no place of its own on the page, so its anchor goes before its first comment. */
export function reviewAnchors(steps: readonly Step[]): Map<Step, Html> {
  const anchors = new Map<Step, Html>();
  for (const [{ url }, comment] of commentsOfEmptyReviews(steps)) {
    const id = /#([\w-]+)$/.exec(url ?? "")?.[1];
    if (id !== undefined && id !== comment.id) anchors.set(comment, markup`<span id="${id}"></span>`);
  }
  return anchors;
}
