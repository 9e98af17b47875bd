import type { Json } from "../http/exchange.js";
import { byNumber, indexRow, numberOf } from "./index-row.js";
import { OutOfQuota, overlapped, PAGE_SIZE, wholeSeconds, type Run } from "./run.js";

const NEWEST_FIRST = "sort=updated&direction=desc";

/** The checkpoint of a walk through the open items. */
interface Walk {
  schema_version: 1;
  repository: string;
  started_at: string;
  last_delta_at?: string;
  next_page: number;
  reached_end: boolean;
  items: Record<number, Json>;
}

const isPull = (row: Json) => "pull_request" in row;
const dirOf = (row: Json) => `${isPull(row) ? "pulls" : "issues"}/${numberOf(row)}`;

/** Each file of the bundle with its endpoint, in the order of fetching. */
function sourcesOf(row: Json): [string, string][] {
  const [issue, pull] = [`issues/${numberOf(row)}`, `pulls/${numberOf(row)}`];
  const sources = isPull(row)
    ? {
        pull,
        "issue-comments": `${issue}/comments`,
        "review-comments": `${pull}/comments`,
        reviews: `${pull}/reviews`,
        commits: `${pull}/commits`,
        files: `${pull}/files`,
        "check-runs": "commits/HEAD/check-runs",
      }
    : { issue, comments: `${issue}/comments`, events: `${issue}/timeline` };
  return Object.entries(sources).map(([name, endpoint]) => [
    `${dirOf(row)}/${name}.json`,
    endpoint as string,
  ]);
}

async function fetchBundles(run: Run, rows: Json[], force = false): Promise<void> {
  const repository = `/repos/${run.project.path}`;
  for (const row of rows.toSorted((a, b) => String(b.updated_at).localeCompare(String(a.updated_at)))) {
    const marker = `${dirOf(row)}/sync-meta.json`;
    const sources = sourcesOf(row);
    const current = (run.read(marker) as Json | undefined)?.updated_at === row.updated_at;
    if (!force && current && sources.every(([path]) => run.has(path))) continue;
    let detail: Json | undefined;
    for (const [path, endpoint] of sources) {
      const url = `${repository}/${endpoint.replace("HEAD", () => String((detail?.head as Json).sha))}`;
      const key = endpoint.endsWith("check-runs") ? "check_runs" : undefined;
      run.write(path, detail ? await run.pages(url, key) : (detail = await run.get(url)));
    }
    run.write(marker, { updated_at: row.updated_at });
  }
}

async function fetchChanges(run: Run, since: string): Promise<Json[]> {
  const query = `state=all&${NEWEST_FIRST}&since=${wholeSeconds(since)}`;
  const changed = await run.pages(`/repos/${run.project.path}/issues?${query}`);
  await fetchBundles(run, changed);
  return changed;
}

const keyed = (rows: Json[]) => Object.fromEntries(rows.map((row) => [numberOf(row), row]));
const stillOpen = (rows: Json[]) => byNumber(rows).filter(({ state }) => state === "open");

function newWalk({ manifest }: Run): Walk {
  const { identity: repository, started_at } = manifest;
  return { schema_version: 1, repository, started_at, next_page: 1, reached_end: false, items: {} };
}

async function walkOpenItems(run: Run, walk: Walk, checkpoint: string, force: boolean): Promise<void> {
  while (!walk.reached_end) {
    const rows = await run.page(
      `/repos/${run.project.path}/issues?state=open&${NEWEST_FIRST}`,
      walk.next_page++,
    );
    Object.assign(walk.items, keyed(rows));
    walk.reached_end = rows.length < PAGE_SIZE;
    run.write(checkpoint, walk);
    await fetchBundles(run, rows, force);
  }
}

function publish(run: Run, open: Json[], changed: Json[]): void {
  const issuesIn = (rows: Json[]) => rows.filter((row) => !isPull(row));
  const pullsIn = (rows: Json[]) => rows.filter(isPull);
  const indexed = byNumber([...open, ...changed]);
  const paths = (row: Json) => sourcesOf(row).map(([path]) => path);
  run.write("open-issues.json", issuesIn(open));
  run.write("open-pulls.json", pullsIn(open));
  run.write("changed-items.json", changed);
  run.write("index.json", [
    ...issuesIn(indexed).map((row) => indexRow("github", "issue", row, paths(row))),
    ...pullsIn(indexed).map((row) =>
      indexRow("github", "pull", run.read(`${dirOf(row)}/pull.json`) as Json, paths(row)),
    ),
  ]);
  run.manifest.counts = {
    open_issues: issuesIn(open).length,
    open_reviews: pullsIn(open).length,
    changed_issues: issuesIn(changed).length,
    changed_reviews: pullsIn(changed).length,
  };
}

async function firstSync(run: Run): Promise<void> {
  const checkpoint = "github-bootstrap.json";
  const saved = run.read(checkpoint) as Walk | undefined;
  const walk = saved ?? { ...newWalk(run), last_delta_at: run.manifest.started_at };
  const catchUp = async () => {
    const changed = await fetchChanges(run, overlapped(walk.last_delta_at ?? walk.started_at));
    walk.items = keyed(stillOpen([...Object.values(walk.items), ...changed]));
    walk.last_delta_at = run.manifest.started_at;
    run.write(checkpoint, walk);
    return changed;
  };
  if (saved) await catchUp();
  await fetchBundles(run, Object.values(walk.items));
  await walkOpenItems(run, walk, checkpoint, false);
  const changed = await catchUp();
  publish(run, Object.values(walk.items), changed);
  run.reconciled();
  run.manifest.cursor.next_safe = walk.started_at;
}

async function laterSync(run: Run, since: string): Promise<void> {
  const changed = await fetchChanges(run, since);
  run.write("github-delta.json", {
    ...newWalk(run),
    since,
    next_page: 2,
    reached_end: true,
    items: keyed(changed),
  });
  const known = ["open-issues.json", "open-pulls.json"].flatMap((path) => run.read(path) as Json[]);
  publish(run, stillOpen([...known, ...changed]), changed);
  run.manifest.cursor.next_safe = run.manifest.started_at;
  if (!run.manifest.reconciliation_in_progress) return;
  const walk = newWalk(run);
  try {
    await walkOpenItems(run, walk, "github-reconciliation.json", true);
  } catch (error) {
    if (error instanceof OutOfQuota) return;
    throw error;
  }
  publish(run, Object.values(walk.items), changed);
  run.reconciled();
}

export async function syncGitHub(run: Run): Promise<void> {
  run.manifest.unsupported_resources.push("GitHub Discussions are not synchronized");
  // The Rust tool knows only github.com. Here it may meet a forge without a quota.
  await run.get("/rate_limit").catch(() => undefined);
  const since = run.manifest.cursor.used;
  await (since === null ? firstSync(run) : laterSync(run, since));
}
