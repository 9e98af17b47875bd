import type { Pool, PoolClient, QueryResult } from "pg";
import type { Deadlines } from "./deadlines.js";
import { CONTENTION, PASSING, Setback, sqlState } from "./errors.js";

/** With a name, the server parses it only once for each connection. */
export type Statement = string | { name: string; text: string };

type Columns = Record<string, string | null>;

/** A wait for a connection is no proof that the database is away, since the pool may only be in use. */
const SILENCES = {
  refused: "The pool had no free connection, and opened no new one,",
  "in doubt": "The database did not answer",
};

/** Settles as `work` does, unless that takes `ms`. */
function limit<T>(
  work: Promise<T>,
  ms: number,
  kind: keyof typeof SILENCES,
  deadlines: Deadlines,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const deadline = deadlines.set(ms, () =>
      reject(new Setback(kind, new Error(`${SILENCES[kind]} within ${Math.round(ms)} ms.`), true)),
    );
    work.then(
      (value) => {
        deadlines.clear(deadline);
        resolve(value);
      },
      (error: unknown) => {
        deadlines.clear(deadline);
        reject(error);
      },
    );
  });
}

/** A client that is borrowed from a pool. Its failures that may pass are thrown as a `Setback`. */
export class Connection {
  readonly client: PoolClient;
  readonly #deadlines: Deadlines;
  #isBroken = false;
  #isReleased = false;
  #wasNotReplicated = false;
  #hasLeftTransaction = false;
  #heartbeat: NodeJS.Timeout | undefined;

  private constructor(client: PoolClient, deadlines: Deadlines) {
    this.client = client;
    this.#deadlines = deadlines;
    client.on("error", this.#onError).on("notice", this.#onNotice);
  }

  static async borrow(pool: Pool, timeoutMs: number, deadlines: Deadlines): Promise<Connection> {
    const connecting = pool.connect();
    try {
      return new Connection(await limit(connecting, timeoutMs, "refused", deadlines), deadlines);
    } catch (error) {
      connecting.then((client) => client.release()).catch(() => undefined);
      throw pool.ending ? error : asSetback(error, "refused");
    }
  }

  /** Gives the first column of every row, of all the statements in `text`. */
  async query(text: Statement, values: unknown[], timeoutMs: number): Promise<(string | null)[]> {
    clearInterval(this.#heartbeat);
    try {
      const sent = this.client.query<Columns>(text, values);
      const answer = await limit(sent, timeoutMs, "in doubt", this.#deadlines);
      if (this.#wasNotReplicated)
        throw new Error("The commit's wait for a synchronous standby was cancelled.");
      const rows = Array.isArray(answer)
        ? (answer as QueryResult<Columns>[]).flatMap((each) => each.rows)
        : answer.rows;
      return rows.map((row) => Object.values(row)[0] ?? null);
    } catch (error) {
      // A new connection may lead to another server, as it must after a failover.
      this.#isBroken ||= !CONTENTION.test(sqlState(error) ?? "");
      throw asSetback(error, "in doubt");
    }
  }

  /** Whether the server has reported the end of a transaction since `watchTransaction`. */
  get hasLeftTransaction(): boolean {
    return this.#hasLeftTransaction;
  }

  watchTransaction(): void {
    this.#protocol?.on("readyForQuery", this.#onReady).on("commandComplete", this.#onCommand);
  }

  /** Shows the server signs of life until the next `query` or `release`, while others use the client. */
  keepAlive(intervalMs: number): void {
    let isWaiting = false;
    const beat = (): void => {
      // A statement under way is sign enough, and pg warns of a query that joins a queue.
      if (isWaiting || (this.client as { readyForQuery?: boolean }).readyForQuery === false) return;
      isWaiting = true;
      // An empty statement has no effect, and is taken even in a transaction that has failed.
      this.client.query("", () => (isWaiting = false));
    };
    this.#heartbeat = setInterval(beat, intervalMs).unref();
  }

  /** With `destroy`, the connection is closed, which ends any transaction on it. */
  release(destroy = false): void {
    if (this.#isReleased) return;
    this.#isReleased = true;
    clearInterval(this.#heartbeat);
    this.client.release(destroy || this.#isBroken);
    this.client.off("error", this.#onError).off("notice", this.#onNotice);
    this.#protocol?.off("readyForQuery", this.#onReady).off("commandComplete", this.#onCommand);
  }

  /** Emits the server's messages. A client of pg-native has none. */
  get #protocol(): PoolClient["connection"] | undefined {
    return this.client.connection;
  }

  readonly #onReady = ({ status }: { status: string }): void => {
    this.#hasLeftTransaction ||= status === "I";
  };

  /** The status does not show a commit after which the same message begins another transaction. */
  readonly #onCommand = ({ text }: { text: string }): void => {
    this.#hasLeftTransaction ||= text === "COMMIT";
  };

  /** Without a listener, the error of a borrowed client would end the process. */
  readonly #onError = (): void => {
    this.#isBroken = true;
  };

  /** Such a commit is reported as a success. The warning's text depends on the server's language. */
  readonly #onNotice = ({ routine }: { routine?: string | undefined }): void => {
    this.#wasNotReplicated ||= routine === "SyncRepWaitForLSN";
  };
}

function asSetback(error: unknown, kind: "refused" | "in doubt"): unknown {
  if (error instanceof Setback) return error;
  const code = sqlState(error);
  if (code === undefined) return new Setback(kind, error);
  if (code === "55P03") return new Setback("blocked", error);
  if (CONTENTION.test(code) || code === "25006") return new Setback("refused", error);
  return PASSING.test(code) ? new Setback(kind, error) : error;
}
