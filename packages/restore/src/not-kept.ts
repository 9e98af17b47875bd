import type { Action } from "@x/format";
import { gap } from "./gaps.js";
import type { SourceItem } from "./source.js";

/** Counts what a target is known not to keep, or to keep only in words. */
export class NotKept {
  readonly #counts = new Map<string, number>();

  get sentences(): string[] {
    return [...this.#counts].flatMap(([what, count]) => gap(what, count));
  }

  add(what: string, count: number | boolean): void {
    this.#counts.set(what, (this.#counts.get(what) ?? 0) + Number(count));
  }

  /** What no route keeps. `displaced` is how many of the item's comments on code cannot stay on their lines. */
  addItem(
    { entries, assignees, reactions, proposal }: SourceItem,
    keptEvents: readonly Action[],
    displaced: number,
  ): void {
    const resolved = new Set(entries.flatMap(({ thread }) => (thread?.resolved ? thread.id : [])));
    const events = entries.filter(
      ({ type, action }) => type === "event" && !(action && keptEvents.includes(action)),
    );
    this.add("Comments on code that only say where they stood", displaced);
    this.add("Resolved threads, which a remark tells of", resolved.size);
    this.add("Assignments, which a remark tells of", assignees.length);
    this.add(
      "Texts with reactions, which a remark counts",
      [{ reactions }, ...entries].filter((each) => each.reactions).length,
    );
    this.add("Events such as a change of label, which are left out", events.length);
    this.add("Results of checks, which are left out", proposal?.checks?.length ?? 0);
  }
}
