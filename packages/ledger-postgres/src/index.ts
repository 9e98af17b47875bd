export { RolledBackError } from "./errors.js";
export type { ImportReport } from "./import.js";
export { PostgresLedger } from "./ledger.js";
export type { ListOptions, Page } from "./list.js";
export type { PostgresLedgerOptions, SchemaOptions, TransactionOptions } from "./options.js";
