import { join } from "node:path";
import { MirrorError } from "./errors.js";
import { isRecord, readJson } from "./json.js";
import { INDEX_FILE } from "./layout.js";

/** What a forge's row says of an item, in words that are the same for every forge. */
export interface Summary {
  state: string;
  title: string;
  author: string | null;
  draft: boolean | null;
  created_at: string | null;
  updated_at: string | null;
  url: string | null;
  labels: string[];
  assignees: string[];
  reviewers: string[];
  head_sha: string | null;
}

export type Details = "current" | "stale" | "missing";

/** A row of `index.json`. The Rust tool writes no `details`, and leaves recently closed items in. */
export interface IndexRow extends Summary {
  provider: string;
  kind: string;
  number: number;
  raw_paths: string[];
  details?: Details;
}

function isIndexRow(row: unknown): row is IndexRow {
  return isRecord(row) && typeof row.kind === "string" && Number.isSafeInteger(row.number);
}

/** Gives undefined before the first listing has been published, and throws if the file is damaged. */
export function readIndex(dir: string): IndexRow[] | undefined {
  const path = join(dir, INDEX_FILE);
  const rows = readJson(path);
  if (rows === undefined || (Array.isArray(rows) && rows.every(isIndexRow))) return rows;
  throw new MirrorError("ERR_BAD_JSON", `${path} is not a list of items.`, { hint: "A sync rebuilds it." });
}
