import { describeSource, type SourceStatus } from "@x/briefing";
import { markup, type Content, type Html } from "@x/briefing/html";
import { loose } from "@x/format";
import type { Project } from "../site.js";
import { time } from "./parts.js";

/** From the manifest alone, for the pages that read no cache. */
export function syncedWhen({ mirror: { manifest } }: Project): Html {
  const at = loose.time(manifest.last_complete_at);
  if (at === null) return markup`No sync has been completed yet, so items may be missing.`;
  return markup`Synced ${time(at)}.${manifest.state !== "complete" && " A later sync has not been completed."}`;
}

export function sourceLines(sources: readonly SourceStatus[], nowMs: number): Content {
  const now = new Date(nowMs).toISOString();
  return sources.map((source) => markup`<p><b>${source.source}</b>: ${describeSource(source, now)}</p>`);
}
