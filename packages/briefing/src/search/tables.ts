import { isSpeech } from "@x/mirror/read";
import type { Database } from "node-sqlite3-wasm";
import type { CacheOptions } from "../cache/places.js";
import { survey, type Stamps, type Survey } from "../cache/survey.js";
import type { MirroredItem } from "../source/item.js";
import { factsOf, type Facts } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import type { Coverage } from "../source/status.js";
import { wordsOf } from "./words.js";

// The index holds no copy of the text. It arrives as words already, which only spaces separate.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS survey (json TEXT);
  CREATE TABLE IF NOT EXISTS items (id INTEGER PRIMARY KEY, open_details TEXT, facts TEXT);
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    title, body, talk, content='', contentless_delete=1, tokenize="ascii tokenchars '_'"
  );`;

/** No query can hold it, so no phrase runs from one comment into the next. */
const BETWEEN_COMMENTS = " ¶ ";

export interface Contents extends Coverage {
  stamps: Stamps;
  /** The row of each of `stamps.paths`, or 0. */
  ids: number[];
}

export interface Comparison {
  stored: Contents | undefined;
  found: Survey;
}

export function compare(db: Database | undefined, mirror: Mirror, options: CacheOptions): Comparison {
  const json = db?.get("SELECT json FROM survey")?.json;
  const stored = typeof json === "string" ? (JSON.parse(json) as Contents) : undefined;
  return { stored, found: survey(mirror, stored?.stamps, options) };
}

function columnsOf({ title, body, entries }: MirroredItem): string[] {
  const spaced = (text: string): string => wordsOf(text).join(" ");
  const talk = entries.filter(isSpeech).map((entry) => spaced(entry.body));
  return [spaced(title), spaced(body), talk.join(BETWEEN_COMMENTS)];
}

/** Brings a database that nobody else can see up to the mirror. */
export function update(db: Database, { stored, found }: Comparison): Contents {
  db.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; ${SCHEMA}`);
  const ids = found.kept.map((place) => stored?.ids[place] ?? 0);
  const kept = new Set(ids);
  const dropped = JSON.stringify(stored?.ids.filter((id) => id > 0 && !kept.has(id)) ?? []);
  db.run("DELETE FROM words WHERE rowid IN (SELECT value FROM json_each(?))", dropped);
  db.run("DELETE FROM items WHERE id IN (SELECT value FROM json_each(?))", dropped);
  const addItem = db.prepare("INSERT INTO items (open_details, facts) VALUES (?, ?)");
  const addWords = db.prepare("INSERT INTO words (rowid, title, body, talk) VALUES (?, ?, ?, ?)");
  try {
    for (const [at, item] of found.read()) {
      if (!item) continue;
      const values = [item.state === "open" ? item.details : null, JSON.stringify(factsOf(item))];
      ids[at] = Number(addItem.run(values).lastInsertRowid);
      addWords.run([ids[at], ...columnsOf(item)]);
    }
  } finally {
    addItem.finalize();
    addWords.finalize();
  }
  const counted = db.get(`SELECT
    count(*) FILTER (WHERE open_details = 'current') AS current,
    count(*) FILTER (WHERE open_details = 'stale') AS stale,
    count(*) FILTER (WHERE open_details = 'missing') AS missing FROM items`);
  const { stamps } = found;
  const contents = { stamps, ids, listed: stamps.listed, details: counted as Coverage["details"] };
  db.exec("DELETE FROM survey");
  db.run("INSERT INTO survey VALUES (?)", JSON.stringify(contents));
  db.exec("COMMIT");
  return contents;
}

export interface Ranked {
  facts: Facts;
  score: number;
}

/** The best matches that pass the filter, by BM25. A word counts most in the title, and least in a comment. */
export function rank(
  db: Database,
  expression: string,
  matches: (facts: Facts) => boolean,
  limit: number,
): Ranked[] {
  const statement = db.prepare(`
    SELECT facts, -rank AS score FROM words JOIN items ON id = words.rowid
    WHERE words MATCH ? AND rank MATCH 'bm25(10, 2, 1)' ORDER BY rank`);
  try {
    const ranked: Ranked[] = [];
    for (const row of statement.iterate(expression)) {
      const facts = JSON.parse(row.facts as string) as Facts;
      if (matches(facts) && ranked.push({ facts, score: row.score as number }) >= limit) break;
    }
    return ranked;
  } finally {
    statement.finalize();
  }
}
