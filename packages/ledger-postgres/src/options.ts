import type { RunOptions } from "@x/ledger";
import { checkType, MAX_TIMER_MS, readTtl, refuseUnknownOptions } from "@x/ledger/store";

export interface PostgresLedgerOptions {
  /** The schema that holds the ledger. Default: "request_ledger". */
  schema?: string | undefined;
  /** How long after a replica's last sign of life its requests become UNKNOWN. Default: 15,000. */
  leaseMs?: number | undefined;
  /** How long after a lease has lapsed `notExecuted` from `resolve` is still refused. Default: 4 × `leaseMs`. */
  graceMs?: number | undefined;
  /** How long a call waits for a database that does not answer. Default: 60,000. */
  retryMs?: number | undefined;
  /** Forget SUCCEEDED and FAILED requests this long after they finished. Default: never. */
  ttlMs?: number | undefined;
  /** Told of trouble that no caller sees, such as a failed try or a lease that could not be renewed. */
  onError?: ((error: Error) => void) | undefined;
}

export interface SchemaOptions {
  /** Default: "request_ledger". */
  schema?: string | undefined;
  /** The role that the service connects as. It is granted what it needs. */
  role?: string | undefined;
}

export const ISOLATION_LEVELS = ["read committed", "repeatable read", "serializable"] as const;

export interface TransactionOptions extends Omit<RunOptions, "resolve" | "note"> {
  /** Default: the database's. */
  isolation?: (typeof ISOLATION_LEVELS)[number] | undefined;
}

export interface Settings {
  schema: string;
  leaseMs: number;
  graceMs: number;
  retryMs: number;
  ttlMs: number;
  onError: ((error: Error) => void) | undefined;
}

export function readSchema({ schema = "request_ledger" }: SchemaOptions): string {
  if (typeof schema === "string" && /^[a-z_]\w{0,62}$/i.test(schema)) return schema;
  throw new RangeError("schema must be 1 to 63 letters, digits or underscores, and not start with a digit.");
}

export function checkRange(name: string, value: unknown, min: number, max: number): void {
  if (typeof value === "number" && value >= min && value <= max) return;
  throw new RangeError(
    `${name} must be a number${max === Infinity ? `, ${min} or more` : ` from ${min} to ${max}`}.`,
  );
}

export function readSettings(options: PostgresLedgerOptions): Settings {
  refuseUnknownOptions(options, ["schema", "leaseMs", "graceMs", "retryMs", "ttlMs", "onError"]);
  const { leaseMs = 15_000, graceMs = 4 * leaseMs, retryMs = 60_000, onError } = options;
  checkRange("leaseMs", leaseMs, 100, MAX_TIMER_MS);
  checkRange("graceMs", graceMs, 0, Infinity);
  checkRange("retryMs", retryMs, 100, Infinity);
  checkType("onError", onError, "function");
  const [schema, ttlMs] = [readSchema(options), readTtl(options)];
  return { schema, leaseMs: Math.ceil(leaseMs), graceMs, retryMs, ttlMs, onError };
}
