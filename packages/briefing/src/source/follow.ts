import { messageOf } from "@x/format";
import { followMirror, type Mirror } from "./mirror.js";

export interface Sources {
  mirrors: readonly Mirror[];
  unreadable: { dir: string; problem: string }[];
}

/**
 * Gives the mirrors as they are at each call. One that cannot be read is named, and stops no other. What `discover`
 * gives replaces the mirrors and their settings.
 */
export function followSources(
  first: readonly Mirror[],
  discover?: () => Promise<Sources>,
): () => Promise<Sources> {
  let known = first;
  let memories = new Map<string, Map<string, unknown>>();
  return async () => {
    const unreadable: Sources["unreadable"] = [];
    try {
      const found = await discover?.();
      known = found?.mirrors ?? known;
      unreadable.push(...(found?.unreadable ?? []));
    } catch (error) {
      // While the configuration is being edited it may be unreadable, and the known mirrors are still good.
      unreadable.push({ dir: "Settings", problem: `The earlier settings still apply: ${messageOf(error)}` });
    }
    memories = new Map(known.map(({ dir }) => [dir, memories.get(dir) ?? new Map<string, unknown>()]));
    const mirrors = known.flatMap((mirror) => {
      try {
        return followMirror(mirror, memories.get(mirror.dir))();
      } catch (error) {
        unreadable.push({ dir: mirror.dir, problem: messageOf(error) });
        return [];
      }
    });
    return { mirrors, unreadable };
  };
}
