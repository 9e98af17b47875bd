// What the marker says of an item that the forge no longer has, and how such an item is told from its successor.
import {
  field,
  loose,
  META_FILE,
  unlessEmpty,
  type GoneReason,
  type Normaliser,
  type SyncMeta,
  type Text,
} from "@x/format";
import type { Listed, Stored } from "../forge.js";
import type { BundleState } from "./job.js";

/** An item that is gone already keeps its reason and its time. */
export function goneMarker({ kind, meta, missing }: BundleState, reason: GoneReason, at: string): SyncMeta {
  if (!meta) {
    // What a bundle that was never finished lacks can no longer be fetched.
    const lacking = missing
      .filter((file) => file !== META_FILE)
      .map((file) => [file, "unavailable"] as const);
    return { updated_at: at, gone: { reason, at }, incomplete: Object.fromEntries(lacking) };
  }
  // That the item is gone answers the question which a gap in its own file left open.
  const others = <T>(byFile: Record<string, T> = {}): Record<string, T> | undefined =>
    unlessEmpty(Object.fromEntries(Object.entries(byFile).filter(([file]) => file !== kind.files[0])));
  const { gone = { reason, at }, incomplete, gaps } = meta;
  return { ...meta, watch: undefined, incomplete: others(incomplete), gaps: others(gaps), gone };
}

export function createdAt(
  normaliser: Normaliser,
  { kind }: Pick<Stored, "kind">,
  raw: unknown,
): string | null {
  return raw === undefined ? null : normaliser.item(kind, loose.record(raw), () => undefined).created_at;
}

/**
 * Whether a bundle holds another item than the one that was fetched as `main` for `item`. A server that was rolled
 * back gives out its numbers and ids again, so the time of creation counts too. A review's row and its own file can
 * differ in both, so a match with either will do.
 */
export function holdsOtherItem(normaliser: Normaliser, stored: Stored, item: Listed, main: unknown): boolean {
  const own = stored.read(stored.kind.files[0]);
  const hasMain = main !== undefined && !(main instanceof Error);
  const isSameKind = stored.kind === item.kind;
  const [ownId, markerId] = [field(own, "id"), stored.meta?.id];
  const hasOtherId =
    markerId === undefined
      ? hasMain && ownId !== undefined && ownId !== item.id && ownId !== field(main, "id")
      : markerId !== item.id;
  if (isSameKind && hasOtherId) return true;
  const storedTime = createdAt(normaliser, stored, own);
  const isSameTime = (raw: unknown): boolean =>
    (createdAt(normaliser, item, raw) ?? storedTime) === storedTime;
  if (storedTime === null || isSameTime(item.row)) return false;
  // Without the review's own file there is nothing of the same sort to compare with, so it gets the benefit of the doubt.
  return hasMain ? !isSameTime(main) : ownId === item.id || !isSameKind;
}

/** Splits an id such as "issuecomment-12". Other texts than plain comments can get their ids long before they show. */
function serialOf({ id, type }: Text): { series: string; serial: number } | undefined {
  const [, series, digits] = (type === "comment" && /^(.*[-_])(\d+)$/.exec(id)) || [];
  return series === undefined ? undefined : { series, serial: Number(digits) };
}

/** Ids only ever rise. So it is a sign of a rollback if a comment has gone, and a later one has its id or a lower one. */
export function haveCommentIdsGoneBack(before: readonly Text[], after: readonly Text[]): boolean {
  const keyOf = ({ id, created_at: at }: Text): string => `${id} ${at ?? ""}`;
  const notIn = (texts: readonly Text[], others: readonly Text[]): Text[] => {
    const known = new Set(others.map(keyOf));
    return texts.filter((text) => text.created_at !== null && serialOf(text) && !known.has(keyOf(text)));
  };
  const added = notIn(after, before);
  return notIn(before, after).some((gone) =>
    added.some((text) => {
      const [old, now] = [serialOf(gone), serialOf(text)];
      const isLater = (text.created_at ?? "") > (gone.created_at ?? "");
      return (
        text.id === gone.id ||
        (isLater && old?.series === now?.series && Number(now?.serial) < Number(old?.serial))
      );
    }),
  );
}
