import type { Mirror } from "../source/mirror.js";
import { visibleProse } from "./visible-prose.js";

/**
 * The mirror as a language model may read it. Of a deleted item there is only the fact that it is gone, and of spam and
 * abuse only that a comment was hidden. It has caches of its own, so that no search, filter or count can tell more.
 */
export function forAssistant(mirror: Mirror): Mirror {
  return { ...mirror, assistant: { visibleProse } };
}
