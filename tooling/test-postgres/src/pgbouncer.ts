import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, launch, makeServerDirectory, stop } from "./server.js";

/** Pools in transaction mode. It has few server connections, so that a client seldom gets the same one twice. */
export async function startPgBouncer(target: string): Promise<{ url: string; close(): Promise<void> }> {
  const [dir, url, port] = [makeServerDirectory(), new URL(target), await freePort()];
  writeFileSync(join(dir, "users"), `"${url.username}" "${url.password}"\n`);
  writeFileSync(
    join(dir, "pgbouncer.ini"),
    `[databases]
* = host=127.0.0.1 port=${url.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = plain
auth_file = users
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
server_login_retry = 1
`,
  );
  const child = await launch("pgbouncer", ["pgbouncer.ini"], dir, /process up/);
  url.port = String(port);
  return {
    url: url.href,
    async close() {
      await stop(child, "SIGKILL");
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
