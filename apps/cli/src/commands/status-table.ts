import { resolve } from "node:path";
import { printable, printableJson } from "@x/format";
import { checkDirectories, checkHealth, type Health } from "@x/runner/health";
import { worstOutcome } from "@x/runner/outcome";
import { EXIT, printFailure } from "../exit.js";
import { table } from "../table.js";
import { configWithMirrors } from "./configured.js";
import { check, describeAge, type StatusFlags } from "./status.js";

function describeTime(time: string | null, isTooOld: boolean): string {
  if (time === null) return "never";
  return time.replace(/\.\d+/, "") + (isTooOld ? " (too old)" : "");
}

function describe(rows: readonly Health[]): string {
  return table(
    ["MIRROR", "STATE", "LAST SYNC", "LAST PUBLISH", "GAPS", "DIRECTORY"],
    rows.map((row) => [
      row.project,
      row.state,
      describeTime(row.last_complete_at, row.too_old.includes("sync")),
      row.publish && describeTime(row.publish.succeeded_at, row.too_old.includes("publish")),
      row.gaps,
      row.dir,
    ]),
  );
}

/** A row for each of these directories or, without any, for each configured mirror. */
export async function statusTable(dirs: readonly string[], flags: StatusFlags): Promise<number> {
  const options = { maxAgeMs: flags.maxAge, check: (dir: string) => check(dir, flags) };
  const rows = await (dirs.length > 0
    ? checkDirectories([...new Set(dirs.map((dir) => resolve(dir)))], options)
    : checkHealth(configWithMirrors(flags.config), options));
  console.log(flags.json ? printableJson(rows) : describe(rows));
  // The causes go to stderr, which is what cron mails when the table is thrown away.
  for (const row of rows.filter(({ outcome }) => outcome !== "complete")) {
    for (const cause of [row.failure, row.publish?.failure, ...describeAge(row)])
      if (cause) printFailure({ code: null, message: printable(`${row.project}: ${cause}`), hint: null });
  }
  return EXIT[worstOutcome(rows.map(({ outcome }) => outcome))];
}
