// Whether mirrors are sound and fresh. Nothing here takes a lock, makes a request or needs a token.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { Config, MirrorConfig } from "@x/config";
import { MANIFEST_FILE, messageOf, unlessMissing, type MirrorStatus } from "@x/format";
import { destinationOf } from "@x/publish";
import { mirrorsOnDisk } from "../on-disk.js";
import { worstOutcome } from "../outcome.js";
import { factsOf, judge, type AgeOptions, type Facts, type Health } from "./judge.js";
import { lastListing } from "./last-listing.js";
import { lastPublishes, lastPublishTo, latestPublish, placeOf, type LastPublish } from "./last-publish.js";

export interface HealthOptions extends AgeOptions {
  /** Checks one mirror's files, as `checkMirror` of `@x/format` does. */
  check(dir: string): MirrorStatus | Promise<MirrorStatus>;
}

function configuredPublish({ dir, publish }: MirrorConfig): LastPublish | null {
  return publish ? lastPublishTo(placeOf(destinationOf(publish)), lastPublishes(dir)) : null;
}

async function factsIn(
  dir: string,
  publishOf: () => LastPublish | null,
  options: HealthOptions,
): Promise<Facts> {
  const blank = { project: dir, dir, last_complete_at: null, publish: null, gaps: 0 };
  try {
    const publish = publishOf();
    if (unlessMissing(() => statSync(join(dir, MANIFEST_FILE))))
      return { ...blank, ...factsOf(await options.check(dir)), publish };
    const { emptyAt } = lastListing(dir);
    if (emptyAt !== null) return { ...blank, state: "empty", last_complete_at: emptyAt, failure: null };
    return { ...blank, publish, state: "missing", failure: "There is no mirror in its directory." };
  } catch (error) {
    return { ...blank, state: "unreadable", failure: messageOf(error) };
  }
}

/** A row for each of these directories. One that cannot be read stops no other. */
export async function checkDirectories(dirs: readonly string[], options: HealthOptions): Promise<Health[]> {
  const rows = [];
  for (const dir of dirs) rows.push(judge(await factsIn(dir, () => latestPublish(dir), options), options));
  return rows;
}

/** A row for each mirror of a configuration, and for each wildcard that has none yet. */
export async function checkHealth(config: Config, options: HealthOptions): Promise<Health[]> {
  const rows = [];
  for (const { mirror, isExcluded } of mirrorsOnDisk(config)) {
    const facts = await factsIn(mirror.dir, () => configuredPublish(mirror), options);
    const row = judge(
      { ...facts, project: mirror.project, state: isExcluded ? "excluded" : facts.state },
      options,
    );
    // The configuration asks for this publish, so its failure is the mirror's.
    const ofPublish = row.publish?.failure && !isExcluded ? "failed" : "complete";
    rows.push({ ...row, outcome: worstOutcome([row.outcome, ofPublish]) });
  }
  return rows;
}
