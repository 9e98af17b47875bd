import type { Item } from "@x/format";

/** A merge request is "locked" while it is being merged, and is "opened" again if that fails. */
export function stateOf(state: unknown): Item["state"] {
  return state === "merged" || state === "closed" ? state : "open";
}
