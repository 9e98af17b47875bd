import type { Mirror } from "./source/mirror.js";
import { parseSince } from "./when.js";

export function parseWhen(_mirror: Mirror, text: string, nowMs?: number): number {
  return parseSince(text, nowMs);
}
