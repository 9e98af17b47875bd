// What a wildcard's latest listing showed, where its mirrors cannot tell: that there is nothing to mirror, or that
// a mirror is no longer synced on purpose, as after its project was archived.
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { field, readIntactJson, STATE_DIRECTORY, textField } from "@x/format";
import writeFileAtomic from "write-file-atomic";

const FILE = join(STATE_DIRECTORY, "listing.json");

export interface Listing {
  /** When the wildcard was found to have nothing to mirror, if that is how it stands. */
  emptyAt: string | null;
  /** The subdirectories whose projects the wildcard leaves out. */
  leftOut: string[];
}

export function noteListing(dir: string, { emptyAt, leftOut }: Listing): void {
  const path = join(dir, FILE);
  try {
    if (emptyAt === null && leftOut.length === 0) {
      rmSync(path, { force: true });
      return;
    }
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(path, JSON.stringify({ empty_at: emptyAt, left_out: leftOut }), {
      mode: 0o600,
      fsync: false,
    });
  } catch {
    // Without the note, `status` finds these too old, which raises the alarm rather than hiding it.
  }
}

export function lastListing(dir: string): Listing {
  const note = readIntactJson(join(dir, FILE));
  const leftOut = field(note, "left_out");
  return { emptyAt: textField(note, "empty_at"), leftOut: Array.isArray(leftOut) ? leftOut.map(String) : [] };
}
