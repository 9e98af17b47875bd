// Labels, milestones and releases have no feed of changes, so they are fetched whole once a week.
import { join } from "node:path";
import { codeOf, MirrorError, names, readIntactJson, type Item } from "@x/format";
import type { Overview } from "../forge.js";
import { settleParts } from "../parts.js";
import { pauseAfterFailure } from "../plan/due.js";
import { isRefusal, mayConcernProject } from "../plan/gaps.js";
import { DAILY_MS, WEEK_MS } from "../time.js";
import type { Context } from "./context.js";
import { saveTopLevel } from "./top-level.js";

/** For the lists whose rows items refer to: the field that names a row, and the names that an item has. */
const USES: Record<string, { key: string; of: (item: Item) => readonly unknown[] } | undefined> = {
  "labels.json": { key: "name", of: ({ labels }) => labels },
  "milestones.json": { key: "title", of: ({ milestone }) => [milestone] },
};

/** Gives `rows`, or an Error in their place if there are none although an open item still has one of the stored ones. */
function unlessInUse({ store, open, forge }: Context, name: string, rows: unknown[]): unknown[] | Error {
  const use = rows.length === 0 ? USES[name] : undefined;
  const stored = new Set<unknown>(use && names(readIntactJson(join(store.dir, name)), use.key));
  if (!use || stored.size === 0) return rows;
  const isInUse = open.all().some((key) => {
    const item = forge.normaliser.item(key.kind, open.listed(key)?.row ?? {}, () => undefined);
    return use.of(item).some((each) => stored.has(each));
  });
  if (!isInUse) return rows;
  return new MirrorError(
    "ERR_CONTRADICTED",
    "The forge sent an empty list, although open items still have some.",
  );
}

export async function fetchWeeklyFiles(context: Context, { weekly = {} }: Overview): Promise<void> {
  const { manifest, store, identity, connection, due, forge } = context;
  const { gaps = {}, extras } = manifest.current;
  const { now } = connection.usage();
  const isWeekOver = due.plan().due("weekly files").length > 0;
  const isLacking = (name: string): boolean =>
    name in gaps ? !due.isWaiting("file", name) : !store.has(name);
  // A release's file can be replaced within a week, so a mirror that saves those looks at the releases every day.
  const isDailyDue = (name: string): boolean =>
    name === forge.normaliser.releases?.file &&
    !!extras?.includes("release_files") &&
    due.claim("listing", name, DAILY_MS);
  const wanted = Object.entries(weekly).filter(([name]) => isDailyDue(name) || isWeekOver || isLacking(name));
  if (wanted.length === 0) return;

  await identity.verify();
  const check = (name: string) => (rows: unknown) =>
    Array.isArray(rows) ? unlessInUse(context, name, rows) : rows;
  const files = await settleParts(
    Object.fromEntries(wanted.map(([name, fetch]) => [name, fetch().then(check(name))])),
  );
  if (Object.values(files).some((file) => file instanceof Error && mayConcernProject(file)))
    await identity.verifyAgain();
  await saveTopLevel(context, files);
  for (const [name, file] of Object.entries(files)) {
    if (!(file instanceof Error)) due.remove("file", name);
    else if (codeOf(file) === "ERR_UNSUPPORTED") due.note("file", name, WEEK_MS);
    else due.noteFailure("file", name, (tries) => pauseAfterFailure(tries, isRefusal(file)));
  }
  if (isWeekOver) manifest.note({ weeklyFilesAt: now });
}
