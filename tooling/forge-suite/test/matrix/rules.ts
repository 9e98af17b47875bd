// The four promises, each as a function that gives its violations. The measure is a twin mirror that met no fault.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";

const PROGRESS = /^(manifest|changed-items|\w+-(bootstrap|delta|reconciliation|backfill))\.json$/;
const LISTS = /^(index|open-[a-z-]+)\.json$/;

/** What a mirror holds, by path. Of a marker only `gone` counts, and of earlier texts only their words. */
export function contentOf(dir, essence) {
  const content = new Map();
  for (const path of existsSync(dir) ? readdirSync(dir, { recursive: true }) : []) {
    const isEarlier = path.startsWith(".forge-sync/earlier/");
    if (!path.endsWith(".json") || PROGRESS.test(path) || (path.startsWith(".") && !isEarlier)) continue;
    const json = JSON.parse(readFileSync(join(dir, path), "utf8"));
    if (isEarlier) for (const { id, text } of json) content.set(`earlier ${path} ${id}`, text);
    else if (basename(path) !== "sync-meta.json") content.set(path, essence(json));
    else if (json.gone) content.set(`gone ${path}`, json.gone.reason);
  }
  return content;
}

const isNote = (path) => /^(earlier|gone) /.test(path);
const idOf = (row) => row?.id ?? row?.sha ?? row?.filename ?? row?.raw_paths?.[0] ?? JSON.stringify(row);
const isEmpty = (value) => value === undefined || value === null || value.length === 0;

/** The files that are not as any of the twins has them. Asking again for a gap can bring a change sooner than the first twin saw it. */
export function differences(content, ...twins) {
  const paths = new Set([...content.keys(), ...twins[0].keys()]);
  // A file that only some bundles have may be absent from one and empty in the other.
  const isSame = (path, twin) => isDeepStrictEqual(content.get(path) ?? [], twin.get(path) ?? []);
  return [...paths].filter((path) => !twins.some((twin) => isSame(path, twin)));
}

/** 1. Nothing stored is lost or replaced by less, and nothing is called deleted that was not. */
export function losses(differing, before, content, twin) {
  const partsOf = (value) => (Array.isArray(value) ? value.map(idOf) : Object.keys(value ?? {}));
  return differing.filter((path) => {
    const [stored, now] = [before.get(path), content.get(path)];
    if (isDeepStrictEqual(now, stored)) return false;
    if (isNote(path)) return now !== undefined;
    if (Array.isArray(now) && now.includes(null)) return true;
    if (isEmpty(stored)) return false;
    const stillTrue = partsOf(stored).filter((part) => partsOf(twin.get(path)).includes(part));
    const isEmptied = isEmpty(now) && !isEmpty(twin.get(path));
    return isEmptied || stillTrue.some((part) => !partsOf(now).includes(part));
  });
}

/** 2. A route costs only the one file that it gives, and those that cannot be asked for without that file. */
export function collateral(missing, needs = {}) {
  const names = new Set(
    missing.filter((path) => !isNote(path) && !LISTS.test(path)).map((path) => basename(path)),
  );
  // An issue's and a review's comments come from one route.
  if (names.delete("issue-comments.json")) names.add("comments.json");
  const causes = [...names].filter((name) => !needs[name]?.some((other) => names.has(other)));
  return causes.length > 1 ? causes : [];
}

/** 3. Every file that is missing or behind has a gap that names the cause: its own, its item's, or the project's. */
export function unexplained(missing, gaps, cause, costsWholeItems) {
  const named = gaps.filter(({ reason }) => cause.test(reason)).map(({ path }) => path);
  const isOfProject = (path) => !path.includes("/") && !path.endsWith(".json");
  if (named.some(isOfProject)) return [];
  return missing.filter((path) => {
    if (LISTS.test(path)) return named.length === 0;
    const bundle = (isNote(path) || costsWholeItems) && /[a-z-]+\/\d+/.exec(path)?.[0];
    // A deletion is believed only if two routes agree, and the gap then names the first one's answer.
    if (path.startsWith("gone ")) return !gaps.some((gap) => gap.path.startsWith(`${bundle}/`));
    return !named.some((gap) => (bundle ? gap.startsWith(`${bundle}/`) : gap === path));
  });
}

/** Whether a file is empty for a reason that the mirror had no means to doubt. */
export function isBelieved(path, before, content, twin, believesEmpty = {}) {
  const when = believesEmpty[basename(path)];
  if (!when || !isEmpty(content.get(path))) return false;
  return when === "always" || (isEmpty(before.get(path)) && (when === "when new" || when(twin.get(path))));
}
