import { existsSync } from "node:fs";
import { BriefingError, hitsText, search } from "@x/briefing";
import { printFound, type ListFlags } from "./list.js";

export type SearchFlags = ListFlags & { earlier?: boolean };

export async function searchCommand(query: string, dirs: string[], flags: SearchFlags): Promise<void> {
  const stray = dirs.find((dir) => !dir.includes("/") && !existsSync(dir));
  if (stray !== undefined) {
    const hint = "If it is part of the query, put the whole query in quotes.";
    throw new BriefingError("ERR_BAD_ARGUMENT", `There is no directory "${stray}".`, hint);
  }
  await printFound(dirs, flags, {
    find: (mirrors, options) => search(mirrors, query, { ...options, earlier: flags.earlier }),
    forTerminal: hitsText,
  });
}
