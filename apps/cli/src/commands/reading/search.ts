import { existsSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { BriefingError, hitsText } from "@x/briefing";
import { printFound, type ListFlags } from "./list.js";

export async function searchCommand(query: string, dirs: string[], flags: ListFlags): Promise<void> {
  const stray = dirs.find((dir) => !dir.includes("/") && !existsSync(dir));
  if (stray !== undefined) {
    const hint = "If it is part of the query, put the whole query in quotes.";
    throw new BriefingError("ERR_BAD_ARGUMENT", `There is no directory "${stray}".`, hint);
  }
  // By default V8 optimises SQLite during a single query, and the process waits for that before it ends.
  setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  const { search } = await import("@x/briefing/search");
  const all = { ...flags, state: flags.state ?? "all" };
  await printFound(dirs, all, (mirrors, options) => search(mirrors, query, options), hitsText);
}
