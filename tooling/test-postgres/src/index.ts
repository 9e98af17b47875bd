export { startPgBouncer } from "./pgbouncer.js";
export { Postgres } from "./postgres.js";
export { hasPostgres } from "./programs.js";
export { startProxy } from "./proxy.js";
