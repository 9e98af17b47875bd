// What every format of `export` shares.
import { checkOptions, PublishError, whyMaybePrivate } from "@x/publish";
import { FORGES } from "../forges.js";
import { openSources, type SourceFlags, type Sources } from "./reading/sources.js";

export interface ExportFlags extends SourceFlags {
  out: string;
  format?: "html" | "markdown" | "gitea";
  allowPrivate?: boolean;
  nowPrivate?: boolean;
  everything?: boolean;
}

/** Refuses a mirror that is not known to be public, unless the flags allow it. */
export async function openForExport(dirs: string[], flags: ExportFlags): Promise<Sources> {
  const { allowPrivate, nowPrivate, everything } = flags;
  checkOptions({ allowPrivate, nowPrivate, everything });
  const sources = await openSources(dirs, flags);
  for (const { dir } of allowPrivate || everything ? [] : sources.mirrors) {
    const reason = whyMaybePrivate(dir, FORGES);
    if (reason === undefined) continue;
    throw new PublishError(
      "ERR_NOT_PUBLIC",
      `Nothing was exported. ${dir} may hold private data: ${reason}.`,
      {
        hint: "If everyone who will get the export may see it, add --allow-private.",
      },
    );
  }
  return sources;
}
