import { nameOf } from "../entries.js";
import type { MirroredItem } from "./item.js";

/** Everybody but the author who gave a review or commented on the code. */
export function reviewersOf({ entries, author }: MirroredItem): string[] {
  const reviews = entries.filter(({ type, thread }) => type === "review" || (thread?.path ?? null) !== null);
  return [...new Set(reviews.map((entry) => nameOf(entry.author)))].filter(
    (login) => login !== nameOf(author),
  );
}
