import { setFlagsFromString } from "node:v8";
import { hitsText } from "@x/briefing";
import { printFound, type ListFlags } from "./list.js";

export async function searchCommand(query: string, dirs: string[], flags: ListFlags): Promise<void> {
  // By default V8 optimises SQLite during a single query, and the process waits for that before it ends.
  setFlagsFromString("--wasm-tiering-budget=500000000");
  const { search } = await import("@x/briefing/search");
  const all = { ...flags, state: flags.state ?? "all" };
  await printFound(dirs, all, (mirrors, options) => search(mirrors, query, options), hitsText);
}
