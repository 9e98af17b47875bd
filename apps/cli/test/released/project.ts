// The project of the mirrors in `113ef64.tar.gz`. That commit ran these very steps against its own test forges, with
// the clock frozen at `START`. The tests run them again to get the same ids and times, so they must not change.
// In each of its syncs, the milestones and the review's changed files answered 502.
export const START = "2026-03-02T09:00:00Z";
export const ME = "sample-maintainer";
export const OTHER = "sample-reviewer";

/** `sync` is called twice, and has to move the forge's clock on by an hour. */
export async function makeProject(project, sync) {
  const { forge } = project;
  const [issue, later, deleted] = ["An issue", "For later", "Deleted"].map((title) =>
    project.openIssue({ title, body: `${title}: body` }),
  );
  const review = project.openReview({ title: "A review", body: "A review: body", commits: 1, files: 1 });
  project.comment(issue, `@${ME} can you look?`, { by: OTHER });
  project.reviewComment(review, "A remark", { by: OTHER });
  project.requestReview(review, ME);
  const removed = project.comment(review, "Removed okapi");

  // The test forge for GitHub has no uploads.
  const upload = {
    gitlab: (name) => project.upload(name, `Bytes of ${name}`),
    forgejo: (name) => project.attach(issue, name, `Bytes of ${name}`),
  }[forge.provider];
  const picture = (name) => (upload ? ` ![](${upload(name)})` : "");
  project.comment(issue, `A picture${picture("kept.png")}`);
  const edited = project.comment(issue, `First okapi${picture("unlinked.png")}`);
  if (forge.provider === "gitlab") project.comment(later, `![](/uploads/${"0".repeat(32)}/lost.png)`);

  const { discussions } = project;
  const discussion = discussions?.open({ title: "A discussion", body: "A discussion: body" });
  const answer = discussions?.comment(discussion, "Draft okapi");
  discussions?.reply(answer, "A reply");
  await sync();

  project.editComment(issue, edited, "Reworded");
  project.deleteComment(review, removed);
  project.delete(deleted);
  discussions?.edit(answer, "An answer");
  await sync();
  return { issue, later, deleted, review, discussion };
}
