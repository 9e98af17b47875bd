import type { Clock } from "@x/backoff";
import type { RunnerEvent } from "./events.js";

const FORGET_AFTER_MS = 24 * 3_600_000;

type Listener = (event: RunnerEvent) => void;

/** Passes on a mirror's warning once, though every round repeats it. After a day without it, it is news again. */
export function withoutRepeatedWarnings(listener: Listener | undefined, clock: Clock): Listener {
  /** The oldest comes first. */
  const lastSeen = new Map<string, number>();
  return (event) => {
    if (event.event === "warning") {
      for (const [key, at] of lastSeen) {
        if (clock.now() - at < FORGET_AFTER_MS) break;
        lastSeen.delete(key);
      }
      const key = `${event.dir}\n${event.failure.message}`;
      const isRepeat = lastSeen.delete(key);
      lastSeen.set(key, clock.now());
      if (isRepeat) return;
    }
    listener?.(event);
  };
}
