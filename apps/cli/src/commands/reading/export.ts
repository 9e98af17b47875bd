import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { plural } from "@x/briefing";
import { describeLeftOut, printable } from "@x/format";
import { exportMirrors, type ExportOptions } from "@x/reader";
import { EXIT, reportError } from "../../exit.js";
import { interruptSignal } from "../../interrupt.js";
import { openForExport, type ExportFlags } from "../export-flags.js";
import { print, warn } from "./output.js";

export async function exportCommand(
  dirs: string[],
  flags: ExportFlags & Pick<ExportOptions, "format">,
): Promise<void> {
  const { out, format = "html", nowPrivate, everything } = flags;
  const { mirrors, unreadable } = await openForExport(dirs, flags);
  for (const { problem } of unreadable) warn(problem);
  const keepOthers = unreadable.length > 0;
  const options = { format, keepOthers, nowPrivate, everything, signal: interruptSignal() };
  const { items, written, unchanged, removed, gaps, leftOut, waiting, refusals } = await exportMirrors(
    mirrors,
    out,
    options,
  );
  for (const gap of gaps) warn(gap);
  const omitted = describeLeftOut(leftOut);
  if (omitted) warn(omitted);
  if (waiting > 0)
    warn(
      `The latest changes to ${plural(waiting, "item")} wait until a sync has checked that the project is still public.`,
    );
  const files = `${plural(written, "file")} written, ${unchanged} unchanged, ${removed} removed`;
  await print(`Exported ${plural(items, "item")} to ${printable(out)}: ${files}.\n`);
  if (format === "html") await print(`Open ${pathToFileURL(resolve(out, "index.html")).href}\n`);
  if (keepOthers || waiting > 0) process.exitCode = EXIT.partial;
  for (const refusal of refusals) process.exitCode = reportError(refusal);
}
