// When a mirror was last published to each destination. The record of runs cannot tell that: it forgets after
// 30 days, and under `watch` a publish ends before its push begins.
import { statSync } from "node:fs";
import { join } from "node:path";
import { loose, MANIFEST_FILE, readIntactJson, STATE_DIRECTORY, textField } from "@x/format";
import writeFileAtomic from "write-file-atomic";

const FILE = join(STATE_DIRECTORY, "published.json");

export interface LastPublish {
  /** Without its credentials. Null for a history that stays on this machine. */
  remote: string | null;
  branch: string | null;
  /** When a publish last found the history up to date and, if there is a remote, all of it there. */
  succeeded_at: string | null;
  /** Why the latest one failed, if it did. */
  failure: string | null;
}

export type Place = Pick<LastPublish, "remote" | "branch">;

export function placeOf(destination: { shown: string; branch: string } | undefined): Place {
  return { remote: destination?.shown ?? null, branch: destination?.branch ?? null };
}

/** The destination that was tried last comes last. A damaged file counts as an empty one. */
export function lastPublishes(dir: string): LastPublish[] {
  return loose.records(readIntactJson(join(dir, FILE))).map((row) => ({
    remote: textField(row, "remote"),
    branch: textField(row, "branch"),
    succeeded_at: textField(row, "succeeded_at"),
    failure: textField(row, "failure"),
  }));
}

export function lastPublishTo(place: Place, all: readonly LastPublish[]): LastPublish {
  const found = all.find(({ remote, branch }) => remote === place.remote && branch === place.branch);
  return found ?? { ...place, succeeded_at: null, failure: null };
}

/** It takes no lock, since a push daemon holds none. */
export function notePublish(dir: string, place: Place, outcome: { at: number } | { failure: string }): void {
  try {
    const all = lastPublishes(dir);
    const earlier = lastPublishTo(place, all);
    const news =
      "at" in outcome ? { succeeded_at: new Date(outcome.at).toISOString(), failure: null } : outcome;
    const text = JSON.stringify([...all.filter((each) => each !== earlier), { ...earlier, ...news }]);
    const mode = statSync(join(dir, MANIFEST_FILE)).mode & 0o777;
    writeFileAtomic.sync(join(dir, FILE), text, { mode, fsync: false });
  } catch {
    // A full disk must not undo a push. The note stays old, which raises the alarm rather than hiding it.
  }
}

/** Without a configuration to name it, the destination is the one that was tried last, a remote before any other. */
export function latestPublish(dir: string): LastPublish | null {
  const all = lastPublishes(dir);
  return all.findLast(({ remote }) => remote !== null) ?? all.at(-1) ?? null;
}
