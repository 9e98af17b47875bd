// Edited and deleted texts are read from the mirror whenever they are asked for. No cache holds them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { earlierPath, readEarlier, unlessDamaged, type EarlierText, type ItemKey } from "@x/format";
import type { Mirror } from "./mirror.js";

/** An item's earlier texts, in the order they were noticed. Undefined if their file is damaged. */
export function earlierTextsOf({ dir }: Mirror, key: ItemKey): EarlierText[] | undefined {
  // Few items have any, and a failed read costs far more than this look.
  return existsSync(join(dir, earlierPath(key))) ? unlessDamaged(() => readEarlier(dir, key)) : [];
}
