import { messageOf } from "@x/format";
import { followMirror, type Mirror } from "./mirror.js";

export interface Sources {
  mirrors: readonly Mirror[];
  unreadable: { dir: string; problem: string }[];
}

/** Gives the mirrors as they are at each call. One that cannot be read is named, and stops no other. */
export function followSources(
  first: readonly Mirror[],
  discover?: () => Promise<Sources>,
): () => Promise<Sources> {
  const followed = new Map(first.map((mirror) => [mirror.dir, followMirror(mirror)]));
  return async () => {
    // While the configuration is being edited it may be unreadable, and the known mirrors are still good.
    const found = await discover?.().catch(() => undefined);
    for (const mirror of found?.mirrors ?? []) {
      if (!followed.has(mirror.dir)) followed.set(mirror.dir, followMirror(mirror));
    }
    const unreadable = (found?.unreadable ?? []).filter(({ dir }) => !followed.has(dir));
    const mirrors = [...followed].flatMap(([dir, current]) => {
      try {
        return current();
      } catch (error) {
        unreadable.push({ dir, problem: messageOf(error) });
        return [];
      }
    });
    return { mirrors, unreadable };
  };
}
