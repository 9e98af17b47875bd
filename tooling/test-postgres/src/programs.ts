import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

const DEBIAN = "/usr/lib/postgresql";

function find(name: string, ...others: string[]): string | undefined {
  const dirs = [...others, ...(process.env.PATH ?? "").split(delimiter)];
  return dirs.map((dir) => join(dir, name)).find((path) => existsSync(path));
}

/** `POSTGRES_BIN` names the directory of another version's programs. */
function findPostgres(): string | undefined {
  if (process.env.POSTGRES_BIN) return process.env.POSTGRES_BIN;
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const dirs = versions.map((version) => join(DEBIAN, version, "bin"));
  const initdb = find("initdb", ...dirs);
  return initdb && dirname(realpathSync(initdb));
}

export function pathOf(program: string): string {
  const dir = findPostgres();
  const path = program === "pgbouncer" ? find(program, "/usr/sbin") : dir && join(dir, program);
  if (!path || !existsSync(path))
    throw new Error(`${path ?? program} is not installed. On Debian, run .ci/install-postgres.`);
  return path;
}

/** If the programs are missing, this says that `what` is skipped, or throws where `REQUIRE_POSTGRES` is set. */
export function hasPostgres(what: string): boolean {
  try {
    for (const program of ["initdb", "pgbouncer"]) pathOf(program);
    return true;
  } catch (error) {
    if (process.env.REQUIRE_POSTGRES) throw error;
    process.stderr.write(`Skipped ${what}: ${(error as Error).message}\n`);
    return false;
  }
}
