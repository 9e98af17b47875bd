import { join } from "node:path";
import { MirrorError } from "./errors.js";
import type { EarlierText } from "./model.js";
import { isRecord, readJson } from "./json.js";
import { bundlePath, STATE_DIRECTORY, type ItemKey } from "./layout.js";

export const EARLIER_DIRECTORY = `${STATE_DIRECTORY}/earlier`;

/** The file of an item's earlier texts, relative to the root. */
export function earlierPath(key: ItemKey): string {
  return `${EARLIER_DIRECTORY}/${bundlePath(key)}.json`;
}

function isEarlierText(value: unknown): value is EarlierText {
  return isRecord(value) && typeof value.id === "string" && typeof value.text === "string";
}

/** The texts of an item that were edited or deleted, in the order they were noticed. Throws if the file is damaged. */
export function readEarlier(dir: string, key: ItemKey): EarlierText[] {
  const path = join(dir, earlierPath(key));
  const texts = readJson(path) ?? [];
  if (Array.isArray(texts) && texts.every(isEarlierText)) return texts;
  throw new MirrorError("ERR_BAD_JSON", `${path} is not a list of earlier texts.`);
}
