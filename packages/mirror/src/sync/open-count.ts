// A project's count of its open items shows a deletion at once. Such counts can also be wrong for good, so the
// difference that a full listing could not explain is remembered, and only another one is news.
import type { Context } from "./context.js";

const ENTRY = "open-surplus";

function knownSurplus({ store }: Context): number {
  const saved = store.cache.get(ENTRY);
  return typeof saved === "number" ? saved : 0;
}

/** Whether the project counts more or fewer open items than the index has. */
export function countsOtherwise(context: Context, count: number | undefined): boolean {
  return count !== undefined && context.open.all().length - count !== knownSurplus(context);
}

/** Call it once the index agrees with a full listing. */
export function noteSurplus(context: Context, count: number | undefined): void {
  if (count === undefined) return;
  const surplus = context.open.all().length - count;
  if (surplus !== knownSurplus(context)) context.store.cache.set(ENTRY, surplus);
}
