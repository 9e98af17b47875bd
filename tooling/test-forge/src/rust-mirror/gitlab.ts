import type { Json } from "../http/exchange.js";
import { byNumber, indexRow, numberOf } from "./index-row.js";
import { NotFound, wholeSeconds, type Run } from "./run.js";

/** Each file's name is also its endpoint, but for the first and the pipeline. */
const BUNDLES = {
  issue: ["issue", "discussions", "resource-state-events", "resource-label-events"],
  "merge-request": ["merge-request", "approvals", "discussions", "commits", "changes", "pipeline"],
};

type Kind = keyof typeof BUNDLES;

const snakeCase = (name: string) => name.replaceAll("-", "_");

async function fetchPipeline(run: Run, project: string, detail: Json): Promise<Json | null> {
  const id = (detail.head_pipeline as { id: number } | null | undefined)?.id;
  if (id === undefined) return null;
  return run.get(`${project}/pipelines/${id}`).catch((error: unknown) => {
    if (error instanceof NotFound) return { id, unavailable: "not_found" };
    throw error;
  });
}

/** Brings the bundle up to date, and gives its row of the index. */
async function mirrorItem(run: Run, project: string, kind: Kind, row: Json): Promise<Json> {
  const { cursor, reconciliation_in_progress: reconciling, last_complete_at: completed } = run.manifest;
  const pathOf = (name: string) => `${kind}s/${numberOf(row)}/${name}.json`;
  const paths = BUNDLES[kind].map(pathOf);
  const changed = cursor.used !== null && Date.parse(String(row.updated_at)) >= Date.parse(cursor.used);
  if (changed || (reconciling && completed !== null) || !paths.every((path) => run.has(path))) {
    const url = `${project}/${snakeCase(kind)}s/${numberOf(row)}`;
    const detail = await run.get(url);
    run.write(pathOf(kind), detail);
    for (const name of BUNDLES[kind].slice(1)) {
      if (name === "pipeline") run.write(pathOf(name), await fetchPipeline(run, project, detail));
      else if (name === "approvals" || name === "changes")
        run.write(pathOf(name), await run.get(`${url}/${name}`));
      else run.write(pathOf(name), await run.pages(`${url}/${snakeCase(name)}`));
    }
  }
  return indexRow("gitlab", kind, kind === "issue" ? row : (run.read(pathOf(kind)) as Json), paths);
}

export async function syncGitLab(run: Run): Promise<void> {
  const { manifest } = run;
  const project = `projects/${encodeURIComponent(run.project.path)}`;
  const metadata = await run.get(project);
  run.write("project.json", metadata);
  const open = "state=opened&order_by=updated_at&sort=desc";
  const since = manifest.cursor.used === null ? "" : `&updated_after=${wholeSeconds(manifest.cursor.used)}`;
  const changed = `scope=all&order_by=updated_at&sort=asc${since}`;
  const openIssues = await run.pages(`${project}/issues?${open}`);
  const openReviews = await run.pages(`${project}/merge_requests?${open}`);
  const changedIssues = await run.pages(`${project}/issues?${changed}`);
  const changedReviews = await run.pages(`${project}/merge_requests?${changed}`);
  const todos = (await run.pages("todos?state=pending")).filter(
    (todo) => (todo.project as Json).id === metadata.id,
  );

  const index: Json[] = [];
  for (const row of byNumber([...openIssues, ...changedIssues])) {
    index.push(await mirrorItem(run, project, "issue", row));
  }
  for (const row of byNumber([...openReviews, ...changedReviews])) {
    index.push(await mirrorItem(run, project, "merge-request", row));
  }
  run.write("open-issues.json", openIssues);
  run.write("open-merge-requests.json", openReviews);
  run.write("todos.json", todos);
  run.write("changed-items.json", [...changedIssues, ...changedReviews]);
  run.write("index.json", index);
  manifest.counts = {
    open_issues: openIssues.length,
    open_reviews: openReviews.length,
    changed_issues: changedIssues.length,
    changed_reviews: changedReviews.length,
  };
  manifest.cursor.next_safe = manifest.started_at;
  if (manifest.reconciliation_in_progress) run.reconciled();
}
