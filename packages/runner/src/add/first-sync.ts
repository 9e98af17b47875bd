import { manifestIn, settingsOf, type MirrorConfig } from "@x/config";
import { mirrorsOnDisk } from "../on-disk.js";
import { forgeOf } from "../schedule/check.js";
import type { MirrorResult, ScheduleOptions } from "../schedule/events.js";
import { syncEntries } from "../schedule/sync-all.js";
import type { Added } from "./add.js";
import type { Chosen } from "./settings.js";

type Options = ScheduleOptions & { settings?: Chosen };

/** Those of the chosen settings that hold for one run, and so are in no entry. */
function chosenForOneRun({ entry }: Added, { forges, settings = {} }: Options): Chosen {
  const chosen = settingsOf(forgeOf(entry, forges)).filter(
    (each) => each.forOneRun && settings[each.property],
  );
  return Object.fromEntries(chosen.map(({ property }) => [property, settings[property]]));
}

function isUnfinished({ dir }: MirrorConfig): boolean {
  const manifest = manifestIn(dir);
  return manifest?.state !== "complete" || manifest.backfill_in_progress === true;
}

/** False if the entry was there already and its mirrors are whole, so that adding it again need change nothing. */
export function needsSync(added: Added, options: Options): boolean {
  const { reconcile, fullReconcile } = chosenForOneRun(added, options);
  if (added.change !== "none" || reconcile || fullReconcile) return true;
  if (added.mirror !== added.entry) return isUnfinished(added.mirror);
  return mirrorsOnDisk(added.config).some(
    ({ entry, mirror, isExcluded }) => entry === added.entry && !isExcluded && isUnfinished(mirror),
  );
}

/** Syncs the entry that `addMirror` gave, with those of `settings` that hold for one run. It runs no publish and no hook. */
export async function syncAdded(added: Added, options: Options): Promise<MirrorResult[]> {
  const { config, entry } = added;
  const once = { ...entry, ...chosenForOneRun(added, options), publish: undefined };
  const mirrors = config.mirrors.map((each) => (each === entry ? once : each));
  const finished = await syncEntries({ ...config, mirrors }, { ...options, only: [once] });
  return finished.map(({ result }) => result);
}
