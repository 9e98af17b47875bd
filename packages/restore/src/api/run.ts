import { messageOf, printable, type Target } from "@x/format";
import type { Reporting } from "../events.js";
import type { Remotes } from "../remotes.js";
import type { Earlier } from "./earlier.js";
import { Refusal, type Journal, type Write } from "./journal.js";
import type { Plan } from "./plan.js";

/** What the steps of one run of a restore share. */
export interface Run extends Reporting {
  target: Target;
  plan: Plan;
  earlier: Earlier;
  journal: Journal;
  remotes: Remotes;
  /** What the forge has refused, in whole sentences. */
  refused: string[];
}

/** `what` is such as "The label bug". */
export function noteRefusal({ refused, onEvent }: Run, what: string, why: string): void {
  const message = printable(`${what} was refused: ${why}`);
  refused.push(message);
  onEvent?.({ type: "refused", message });
}

/** Makes a write once. If the forge refuses it, that is noted, and the result is undefined. */
export async function attempt<T>(run: Run, what: string, write: Write<T>): Promise<T | undefined> {
  try {
    return await run.journal.once(write);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    noteRefusal(run, what, messageOf(error));
    return undefined;
  }
}
