// One small project, which is built alike on the real server and on the test forge.
import { people } from "@x/test-forge";
import { addProject } from "../src/index.js";

const { maintainer, reviewer, contributor, newcomer } = people;
const LABELS = ["bug", "docs"];

/** Small enough for the sample's lists to take several pages. */
export const PAGE_SIZE = 5;

async function addIssues(project) {
  const milestone = await project.addMilestone("1.1");
  const busy = await project.openIssue({ title: "The cache grows", body: "It never shrinks." });
  await project.label(busy, "bug");
  await project.assign(busy, maintainer);
  await project.setMilestone(busy, milestone);
  const comments = [];
  for (const word of ["aardvark", "badger", "cheetah", "dingo", "egret", "ferret"])
    comments.push(await project.comment(busy, `I saw it with the ${word}.`));
  await project.editComment(busy, comments[1], "I saw it with the bison.");
  await project.deleteComment(busy, comments[2]);
  await project.retitle(busy, "The cache grows without bound");
  await project.attach(busy, "trace.txt", "A trace.\n");
  await project.attach(busy, "heap.txt", "A heap profile.\n", comments[0]);

  const closed = await project.openIssue({ title: "Explain the cache", body: `See #${busy.number}.` });
  // The real server finds the reference in the text by itself.
  project.crossReference?.(busy, closed);
  await project.comment(closed, "It is in the manual now.", { by: maintainer });
  await project.close(closed);
  await project.reopen(closed);
  await project.close(closed);

  const bare = await project.openIssue({ title: "A question", body: "", by: newcomer });
  const deleted = await project.openIssue({ title: "Spam", body: "Buy now.", by: newcomer });
  await project.delete(deleted);
  return { busy, closed, bare, deleted };
}

async function addReviews(project) {
  const change = (title, head, more) =>
    project.openReview({ title, body: "A change.", head, files: 1, ...more });
  const merged = await change("Write the manual", "manual");
  const draft = await change("Try another way", "trial", { draft: true });
  const reviewed = await change("Bound the cache", "bound", { commits: 2, files: 2 });

  await project.requestReview(reviewed, reviewer);
  await project.review(reviewed, "changes_requested", { body: "It needs a test." });
  await project.reviewComment(reviewed, "Why this limit?", { path: "cache.js", line: 1 });
  await project.comment(reviewed, "The test is there now.");
  await project.review(reviewed, "approved", { body: "Good." });
  await project.requestReview(reviewed, maintainer);
  await project.startReview(reviewed, 1, { by: reviewer, body: "A private draft." });
  await project.startChecks(reviewed, ["build", "lint", "test"]);
  await project.finishChecks(reviewed, { build: "success", lint: "failure" });

  await project.close(draft);
  await project.merge(merged);
  return { merged, draft, reviewed };
}

async function addContent(project) {
  await project.addMilestone("1.0", { closed: true });
  await project.addRelease("v1.0.0", { body: "The first release." });
  await project.addRelease("v1.1.0", { body: "Unannounced.", draft: true });
  return { project, ...(await addIssues(project)), ...(await addReviews(project)) };
}

export async function buildOnGitea(api, path) {
  const project = await addProject(api, path);
  await project.pushBranches([
    { name: "main", author: maintainer, commits: [{ "README.md": "Widgets\n" }] },
    { name: "manual", author: contributor, commits: [{ "manual.md": "The manual.\n" }] },
    { name: "trial", author: contributor, commits: [{ "trial.js": "attempt();\n" }] },
    {
      name: "bound",
      author: contributor,
      commits: [{ "cache.js": "limit(10);\n" }, { "test.js": "test();\n" }],
    },
  ]);
  for (const name of LABELS) await project.addLabel(name);
  return addContent(project);
}

export function buildOnTestForge(forge, path) {
  const project = forge.addProject(path);
  project.description = "";
  project.labels.splice(0, Infinity, ...LABELS);
  return addContent(project);
}
