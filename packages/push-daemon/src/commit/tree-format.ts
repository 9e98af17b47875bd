import { TransactionError } from "../errors.js";
import type { Oid } from "../store/objects.js";
import type { Name } from "./paths.js";

export const MODE = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  submodule: "160000",
  directory: "40000",
} as const;

export interface Entry {
  mode: string;
  oid: Oid;
}

export function parseTree(content: Buffer, oidBytes: number): Map<Name, Entry> {
  const text = content.toString("latin1");
  const entries = new Map<Name, Entry>();
  for (let start = 0; start < text.length;) {
    const space = text.indexOf(" ", start);
    const nul = text.indexOf("\0", space);
    if (space < 0 || nul < 0) throw new TransactionError("git_failed", 'A tree is damaged. Run "git fsck".');
    // Some old tools wrote a directory's mode with a leading zero.
    const mode = text.slice(text[start] === "0" ? start + 1 : start, space);
    start = nul + 1 + oidBytes;
    entries.set(text.slice(space + 1, nul), { mode, oid: text.slice(nul + 1, start) });
  }
  return entries;
}

export function encodeTree(entries: Iterable<[Name, Entry]>): Buffer {
  const rows = Array.from(entries, ([name, { mode, oid }]) => ({
    // Git sorts a directory as if its name ended in a slash.
    key: mode === MODE.directory ? `${name}/` : name,
    text: `${mode} ${name}\0${oid}`,
  }));
  rows.sort((a, b) => (a.key < b.key ? -1 : 1));
  return Buffer.from(rows.map((row) => row.text).join(""), "latin1");
}
