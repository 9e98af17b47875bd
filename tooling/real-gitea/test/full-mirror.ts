// A mirror of a test forge's project that has one of everything which a restore carries.
import { people } from "@x/test-forge";
import { setUpMirror } from "@x/test-mirror";

export const ODD_TEXT = 'Odd: \x7f\x85 \u2028 😀 "quoted" \\ end';

/** Attaches a picture in each forge's own way, and gives the text that shows it. GitHub's uploads are on other hosts. */
export const ATTACH = {
  gitlab: (project) => `![shot](${project.upload("shot.png", "A picture.")})`,
  forgejo: (project, item) => `![shot](${project.attach(item, "shot.png", "A picture.")})`,
};

/** `addMore` gets the project just before it is mirrored. */
export async function fullMirror(provider, addMore) {
  const { project, dir, sync, tick } = await setUpMirror(provider);
  const { code } = project;
  const main = code.add("main", { "cache.js": "one\n" });
  project.wiki.add("main", { "Home.md": "Welcome.\n" });
  code.setRef("refs/tags/v1", main);
  project.addReleaseFile(project.addRelease("v1", { body: "The first." }), "widgets.txt", "The content.");
  const issue = project.openIssue({
    title: "The cache grows",
    body: ODD_TEXT,
    labels: ["bug"],
    by: people.newcomer,
  });
  project.setMilestone(
    issue,
    Object.assign(project.addMilestone("1.0"), { description: "Soon.", due: "2026-05-01T00:00:00Z" }),
  );
  Object.assign(project, { description: "Widgets.", topics: ["cache", "C++"] });
  project.comment(issue, ATTACH[provider]?.(project, issue) ?? "No picture.");
  project.close(issue);
  const [merged, open] = ["two", "three"].map((word) =>
    project.openReviewOf(code.commit(main, { "cache.js": `one\n${word}\n` })),
  );
  project.reviewComment(open, "Why three?", { path: "cache.js", line: 2 });
  tick();
  project.approve(open);
  code.setRef("refs/heads/main", code.git(["rev-parse", project.reviewRef(merged)]));
  project.merge(merged);
  // The code lacks the commits of these two.
  project.merge([project.openReview(), project.openReview()][1]);
  addMore?.(project);
  await sync({ code: true, lfs: true, attachments: true, releaseFiles: true, about: true });

  return { dir, main };
}
