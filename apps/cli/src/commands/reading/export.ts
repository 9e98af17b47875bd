import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { plural, type Mirror } from "@x/briefing";
import { printable } from "@x/mirror/read";
import { PublishError, whyMaybePrivate } from "@x/publish";
import { exportMirrors, type ExportOptions } from "@x/reader";
import { EXIT } from "../../exit.js";
import { FORGES } from "../../forges.js";
import { interruptSignal } from "../../interrupt.js";
import { print, warn } from "./output.js";
import { openSources, type SourceFlags } from "./sources.js";

export interface ExportFlags extends SourceFlags, Pick<ExportOptions, "format"> {
  out: string;
  allowPrivate?: boolean;
}

function requirePublic({ dir }: Mirror): void {
  const reason = whyMaybePrivate(dir, FORGES);
  if (reason === undefined) return;
  throw new PublishError("ERR_NOT_PUBLIC", `Nothing was exported. ${dir} may hold private data: ${reason}.`, {
    hint: "If everyone who will get the export may see it, add --allow-private.",
  });
}

export async function exportCommand(dirs: string[], flags: ExportFlags): Promise<void> {
  const { out, format = "html" } = flags;
  const { mirrors, unreadable } = await openSources(dirs, flags);
  if (!flags.allowPrivate) mirrors.forEach(requirePublic);
  for (const { problem } of unreadable) warn(problem);
  const keepOthers = unreadable.length > 0;
  const report = await exportMirrors(mirrors, out, { format, keepOthers, signal: interruptSignal() });
  for (const gap of report.gaps) warn(gap);
  const { items, written, unchanged, removed } = report;
  const files = `${plural(written, "file")} written, ${unchanged} unchanged, ${removed} removed`;
  await print(`Exported ${plural(items, "item")} to ${printable(out)}: ${files}.\n`);
  if (format === "html") await print(`Open ${pathToFileURL(resolve(out, "index.html")).href}\n`);
  if (keepOthers) process.exitCode = EXIT.partial;
}
