import { hash } from "node:crypto";
import type { RequestState } from "@x/ledger";
import type { Statement } from "./connection.js";
import type { Database } from "./database.js";
import { Setback, sqlState } from "./errors.js";
import { parseRow, type Row } from "./row.js";
import type { Trial } from "./trial.js";

/** What the schema's write function takes for one id. Without a state, it only reads. */
export interface Entry {
  /** Escaped. */
  key: string;
  state: RequestState | null;
  token: string | null;
  fingerprint: string | null;
  /** The note of a start, or the outcome of an end. */
  detail: string | null;
}

/** If the entry was not written, the present row, or undefined if there is none. */
export type Answer = "written" | Row | undefined;

interface Queued {
  entry: Entry;
  trial: Trial;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** With a second batch under way, this process and the server work at the same time. */
const MAX_IN_FLIGHT = 3;
const MAX_ENTRIES = 128;
const MAX_CHARACTERS = 2 << 20;

const FIELDS = ["key", "state", "token", "fingerprint", "detail"] as const;

export function valuesOf(entry: Entry): (string | null)[] {
  return FIELDS.map((name) => entry[name]);
}

export function parseAnswer(text: string | null | undefined): Answer {
  if (text === null) return "written";
  return text ? parseRow(text) : undefined;
}

/** A named statement is missing, or is there already. */
const NAME_ERRORS = ["26000", "42P05"];

function statementsFor({ names, settings }: Database, isNamed: boolean): { one: Statement; many: Statement } {
  const statement = (write: string): Statement => {
    const text = `select ${write}(${settings.leaseMs}, $1, $2, $3, $4, $5)`;
    return isNamed ? { name: `ledger_write ${hash("sha256", text, "base64url")}`, text } : text;
  };
  return { one: statement(names.write), many: statement(names.writeMany) };
}

/** Sends the starts, ends and reads of one turn of the event loop in one statement. */
export class Batcher {
  readonly #database: Database;
  #statements: { one: Statement; many: Statement };
  #queue: Queued[] = [];
  #inFlight = 0;
  #isScheduled = false;
  #wasAlone = false;
  #silences = 0;
  /** Ids whose rows another transaction held lately. They go alone, so that they hold up no others. */
  readonly #blocked = new Map<string, NodeJS.Timeout>();

  /** `isDirect` says that no pooler is in between, so that a connection keeps its named statements. */
  constructor(database: Database, isDirect: boolean) {
    this.#database = database;
    this.#statements = statementsFor(database, isDirect);
  }

  /** Tries once. */
  send(entry: Entry, trial: Trial): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const queued = { entry, trial, resolve, reject };
      if (entry.state !== null && this.#blocked.has(entry.key)) return void this.#write([queued]);
      this.#queue.push(queued);
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#isScheduled || this.#queue.length === 0 || this.#inFlight === MAX_IN_FLIGHT) return;
    this.#isScheduled = true;
    // Waiting for the end of the turn gathers more, but only delays a request that is likely to stay alone.
    (this.#wasAlone && this.#inFlight === 0 ? queueMicrotask : setImmediate)(() => {
      this.#isScheduled = false;
      while (this.#queue.length > 0 && this.#inFlight < MAX_IN_FLIGHT) {
        this.#wasAlone = this.#queue.length === 1 && this.#inFlight === 0;
        this.#inFlight++;
        void this.#write(this.#take()).then(() => {
          this.#inFlight--;
          this.#schedule();
        });
      }
    });
  }

  #take(): Queued[] {
    const batch: Queued[] = [];
    let [taken, characters] = [0, 0];
    for (const queued of this.#queue) {
      if (batch.length === MAX_ENTRIES || characters > MAX_CHARACTERS) break;
      taken++;
      characters += queued.entry.detail?.length ?? 0;
      if (queued.trial.isWanted) batch.push(queued);
      else queued.reject(new Setback("refused", new Error("Its caller has stopped waiting.")));
    }
    this.#queue = this.#queue.slice(taken);
    return batch.sort((a, b) => (a.entry.key < b.entry.key ? -1 : 1));
  }

  /** Never rejects. */
  async #write(batch: Queued[]): Promise<void> {
    const [first] = batch;
    if (!first) return;
    const isNamed = typeof this.#statements.one !== "string";
    try {
      const answers = await this.#query(first.entry, batch);
      // Reads are answered even while every commit waits for a standby.
      if (answers.includes("written")) this.#silences = 0;
      batch.forEach((queued, index) => queued.resolve(answers[index]));
    } catch (error) {
      // A pooler may have been put in between since, or the user's code may have sent DISCARD ALL.
      if (isNamed && NAME_ERRORS.includes(sqlState((error as Error).cause) ?? "")) {
        this.#statements = statementsFor(this.#database, false);
        return this.#write(batch);
      }
      const setback = error instanceof Setback ? error : undefined;
      if (setback?.silent) this.#silences++;
      // One entry may be the cause, and it must not cost the others.
      if (batch.length > 1 && (!setback || setback.kind === "blocked")) {
        for (const queued of batch) void this.#write([queued]);
        return;
      }
      if (setback?.kind === "blocked") this.#noteBlocked(first.entry.key);
      for (const queued of batch) queued.reject(error);
    }
  }

  async #query(first: Entry, batch: Queued[]): Promise<Answer[]> {
    const database = this.#database;
    const timeoutMs = database.answerMs(this.#silences);
    if (batch.length === 1)
      return (await database.query(this.#statements.one, valuesOf(first), timeoutMs)).map(parseAnswer);
    const columns = FIELDS.map((name) => batch.map(({ entry }) => entry[name]));
    const answers = new Array<Answer>(batch.length).fill("written");
    for (const line of (await database.query(this.#statements.many, columns, timeoutMs)) as string[]) {
      answers[parseInt(line) - 1] = parseAnswer(line.slice(line.indexOf(" ") + 1));
    }
    return answers;
  }

  #noteBlocked(key: string): void {
    clearTimeout(this.#blocked.get(key));
    this.#blocked.set(key, setTimeout(() => this.#blocked.delete(key), 2000).unref());
  }
}
