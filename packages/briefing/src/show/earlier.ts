// Puts the texts that were edited or deleted back into a conversation.
import { earlierPath, type EarlierText, type ItemKey } from "@x/mirror/read";
import type { Step } from "./steps.js";

export function isOfItem({ type }: EarlierText): boolean {
  return type === "title" || type === "body";
}

/** A text counts once, however often it was edited. One that was edited and then deleted counts as deleted. */
export function countEarlier(texts: readonly EarlierText[]): { edited: number; deleted: number } {
  const changes = [...new Map(texts.map(({ id, change }) => [id, change])).values()];
  const deleted = changes.filter((change) => change === "deleted").length;
  return { edited: changes.length - deleted, deleted };
}

function deletedStep(key: ItemKey, last: EarlierText, steps: readonly Step[]): Step {
  const { id, type, author, created_at, text, thread } = last;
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
    thread: current ?? (thread ? { ...thread, resolved: null } : null),
  };
}

/** Gives each step its earlier wordings, and adds the deleted steps where they stood. */
export function withEarlier(key: ItemKey, steps: readonly Step[], texts: readonly EarlierText[]): Step[] {
  const byId = new Map<string | null, EarlierText[]>();
  for (const text of texts.filter((each) => !isOfItem(each)))
    byId.set(text.id, [...(byId.get(text.id) ?? []), text]);
  const all = steps.map((step) => {
    const earlier = byId.get(step.id);
    byId.delete(step.id);
    return earlier ? { ...step, earlier } : step;
  });
  for (const earlier of byId.values()) {
    const last = earlier.pop();
    if (last) all.push({ ...deletedStep(key, last, steps), ...(earlier.length > 0 && { earlier }) });
  }
  // Undated steps stay last.
  const time = ({ at }: Step): string => at ?? "~";
  return all.sort((a, b) => Number(time(a) > time(b)) - Number(time(a) < time(b)));
}
