// Puts the texts that were edited or deleted back into a conversation.
import { earlierPath, type EarlierText, type ItemKey } from "@x/format";
import type { Step } from "./steps.js";

export function isOfItem({ type }: EarlierText): boolean {
  return type === "title" || type === "body";
}

export interface EarlierCounts {
  edited: number;
  deleted: number;
  /** How many deleted accounts have their names kept. Absent if there are none. */
  names?: number;
}

/** The deleted accounts whose names are kept. */
export function keptNames(texts: readonly EarlierText[]): string[] {
  return [...new Set(texts.filter(({ type }) => type === "name").map(({ text }) => text))];
}

/** A text counts once, however often it was edited. One that was edited and then deleted counts as deleted. */
export function countEarlier(texts: readonly EarlierText[]): EarlierCounts {
  const words = texts.filter(({ type }) => type !== "name");
  const changes = [...new Map(words.map(({ id, change }) => [id, change])).values()];
  const deleted = changes.filter((change) => change === "deleted").length;
  const names = keptNames(texts).length;
  return { edited: changes.length - deleted, deleted, ...(names > 0 && { names }) };
}

function deletedStep(key: ItemKey, last: EarlierText, steps: readonly Step[]): Step {
  const { id, type, author, created_at, text, thread, attached, restricted, hidden } = last;
  const current = steps.find((step) => thread && step.thread?.id === thread.id)?.thread;
  return {
    ...{
      type: type === "review" ? "review" : "comment",
      id,
      url: null,
      author,
      role: "other",
      at: created_at,
    },
    ...{
      body: text,
      verdict: null,
      sha: null,
      action: null,
      targets: [],
      file: earlierPath(key),
      deleted: true,
    },
    thread: current ?? (thread ? { ...thread, resolved: null, deleted: true } : null),
    ...(attached && { attached }),
    ...(restricted && { restricted }),
    ...(hidden && { hidden }),
  };
}

/** Gives each step its earlier wordings, and adds the deleted steps where they stood. */
export function withEarlier(key: ItemKey, steps: readonly Step[], texts: readonly EarlierText[]): Step[] {
  const byId = new Map<string | null, EarlierText[]>();
  for (const text of texts.filter((each) => !isOfItem(each) && each.type !== "name"))
    byId.set(text.id, [...(byId.get(text.id) ?? []), text]);
  const all = steps.map((step) => {
    const earlier = byId.get(step.id);
    byId.delete(step.id);
    return earlier ? { ...step, earlier } : step;
  });
  for (const earlier of byId.values()) {
    const last = earlier.pop();
    if (!last) continue;
    // Its author's account may have been deleted before it was.
    const name = texts.findLast(({ id }) => id === `author/${last.id}`)?.text;
    all.push({
      ...deletedStep(key, last, steps),
      ...(name !== undefined && { author: name, author_deleted: true }),
      ...(earlier.length > 0 && { earlier }),
    });
  }
  // Undated steps stay last.
  const time = ({ at }: Step): string => at ?? "~";
  return all.sort((a, b) => Number(time(a) > time(b)) - Number(time(a) < time(b)));
}
