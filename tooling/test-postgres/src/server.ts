import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathOf } from "./programs.js";

const NOBODY = 65534;
/** Neither server runs as root. */
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

export function makeServerDirectory(): string {
  // Root's own temporary directory may be closed to the user that the server runs as.
  const dir = mkdtempSync(join(user ? "/tmp" : tmpdir(), "test-postgres-"));
  if (user) chownSync(dir, user.uid, user.gid);
  return dir;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Resolves once the program has printed `ready`, or without that, once it has ended well. */
export function launch(program: string, args: string[], cwd: string, ready?: RegExp): Promise<ChildProcess> {
  const env = { LC_ALL: "C" };
  const child = spawn(pathOf(program), args, { ...user, cwd, env, stdio: ["ignore", "ignore", "pipe"] });
  const quit = (): boolean => child.kill("SIGQUIT");
  process.once("exit", quit);
  return new Promise((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (text: Buffer) => {
      log = log.slice(-4000) + text.toString();
      if (ready?.test(log)) resolve(child);
    });
    child.on("error", reject).on("close", (code) => {
      process.off("exit", quit);
      if (code === 0 && !ready) resolve(child);
      else reject(new Error(`${program} ended with ${String(code)}:\n${log}`));
    });
  });
}

export async function stop(child: ChildProcess | undefined, signal: NodeJS.Signals): Promise<void> {
  if (child?.kill(signal)) await once(child, "close");
}
