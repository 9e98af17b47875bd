import type { ProjectStore } from "./store.js";

/** Gives an account another login wherever it stands in a project's items. No `updated_at` moves. */
export function renameAccount(project: ProjectStore, from: string, to: string): void {
  const renamed = (login: string): string => (login === from ? to : login);
  for (const item of project.all) {
    const content = (item.content = project.read(item));
    content.author = renamed(content.author);
    content.assignees = content.assignees.map(renamed);
    content.reviewers = content.reviewers.map(renamed);
    if (content.closed) content.closed.by = renamed(content.closed.by);
    for (const commit of content.commits) commit.author = renamed(commit.author);
    for (const entry of content.entries) {
      entry.by = renamed(entry.by);
      if ("login" in entry) entry.login = renamed(entry.login);
      if ("resolved" in entry && entry.resolved) entry.resolved.by = renamed(entry.resolved.by);
    }
  }
}
