import type { Pool, PoolConfig } from "pg";
import type { Database } from "./database.js";
import { Setback } from "./errors.js";

/** Renews the leases of this process's handlers, all in one statement. */
export class Leases {
  readonly #database: Database;
  readonly #held = new Map<string, { key: string; since: number }>();
  readonly #timer: NodeJS.Timeout;
  #spare: Pool | undefined;
  #lastRenewalWorked = true;

  constructor(database: Database) {
    this.#database = database;
    this.#timer = setInterval(() => void this.#renew(), database.settings.leaseMs / 4).unref();
  }

  hold(token: string, key: string): void {
    this.#held.set(token, { key, since: performance.now() });
  }

  release(token: string): void {
    this.#held.delete(token);
  }

  close(): void {
    clearInterval(this.#timer);
    // A connection that has gone silent may never end, so this is not awaited.
    this.#spare?.end().catch(() => undefined);
  }

  async #renew(): Promise<void> {
    const { names, settings, pool } = this.#database;
    const due = [...this.#held].filter(([, { since }]) => performance.now() - since > settings.leaseMs / 8);
    if (due.length === 0) return;
    // Handlers may have taken every connection of the pool, or its idle ones may have died unnoticed.
    const isPoolReady = pool.ending || (this.#lastRenewalWorked && pool.idleCount > pool.waitingCount);
    // The commit need not wait for a disk or a standby: a lost renewal can only make a request UNKNOWN.
    const sql = `update ${names.requests} set lease_until = statement_timestamp() + $3 * interval '1 millisecond'
      from set_config('synchronous_commit', 'off', true)
      where id = any(array(
        select id from ${names.requests} r join unnest($1::text[], $2::text[]) held (id, token) using (id, token)
        where r.lease_until is not null for update of r skip locked
      ))`;
    const values = [due.map(([, { key }]) => key), due.map(([token]) => token), settings.leaseMs];
    this.#lastRenewalWorked = false;
    try {
      const chosen = isPoolReady ? pool : (this.#spare ??= spareFor(pool));
      await this.#database.query(sql, values, this.#database.answerMs(0), chosen);
      this.#lastRenewalWorked = true;
    } catch (error) {
      if (!(error instanceof Setback)) this.#database.report(error as Error);
    }
  }
}

/** A pool of one connection, which is set up as those of `pool` are. */
function spareFor(pool: Pool): Pool {
  // The pool hides its password from a spread.
  const { password } = pool.options;
  const options = { ...pool.options, ...(password && { password }), max: 1, min: 0, allowExitOnIdle: true };
  const spare = new (pool.constructor as new (options: PoolConfig) => Pool)(options);
  return spare.on("error", () => undefined).on("connect", (client) => pool.emit("connect", client));
}
