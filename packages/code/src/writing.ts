// Makes a write safe to kill: the next one finds a mark, and clears away what git left.
import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const MARK = "forge-sync-writing";
const LEFT_BEHIND =
  /\.lock$|(^|\/)(tmp_|\.tmp-)[^/]*$|^objects\/pack\/.*\.keep$|^(packed-refs\.new|gc\.pid)$/;

function clearLeftovers(dir: string): void {
  for (const path of readdirSync(dir, { recursive: true, encoding: "utf8" })) {
    // A branch may be named like one of git's temporary files.
    const isLeftover = path.startsWith("refs/") ? path.endsWith(".lock") : LEFT_BEHIND.test(path);
    if (isLeftover) rmSync(join(dir, path), { force: true, recursive: true });
  }
}

export function wasInterrupted(dir: string): boolean {
  return existsSync(join(dir, MARK));
}

/** The mark also stays after a failure, since git may have been ended in the middle of its work. */
export async function writing<T>(dir: string, work: () => Promise<T>): Promise<T> {
  if (wasInterrupted(dir)) clearLeftovers(dir);
  else writeFileSync(join(dir, MARK), "", { mode: 0o600, flush: true });
  const result = await work();
  rmSync(join(dir, MARK));
  return result;
}
