import { acquire, inspect, type Lock } from "@x/dirlock";
import { codeOf, messageOf, MirrorError } from "@x/format";

/** A dead holder's heartbeat is missed after five seconds. */
const DEAD_HOLDER_WAIT_MS = 8000;

/** Takes a mirror's lock. It refuses at once if the holder lives, and waits one out that was killed. */
export async function takeLock(path: string, mode: number, signal?: AbortSignal): Promise<Lock> {
  // A stalled run may be deposed, because the store checks the lock before it writes.
  const options = { mode, signal, deposeLive: true };
  try {
    return await acquire(path, options).catch(async (error: unknown) => {
      if (codeOf(error) !== "ERR_LOCK_HELD") throw error;
      const holder = await inspect(path);
      if (holder && holder.alive !== false) throw error;
      return acquire(path, { ...options, timeoutMs: holder ? DEAD_HOLDER_WAIT_MS : 0 });
    });
  } catch (error) {
    if (codeOf(error) !== "ERR_LOCK_HELD") throw error;
    throw new MirrorError("ERR_MIRROR_LOCKED", `Another run is using this mirror. ${messageOf(error)}`, {
      cause: error,
      hint: "Wait for it to finish, or stop it, and run again.",
    });
  }
}
