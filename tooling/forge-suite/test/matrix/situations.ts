// A small project that has one of everything, and the three situations in which a fault can meet it.
import { DAY, HOUR, MINUTE } from "@x/test-forge";

function fill({ project, clock }, adapter) {
  const milestone = ["1.0", "2.0", "3.0"].map((title) => project.addMilestone(title))[0];
  for (const tag of ["v1", "v2", "v3"]) project.addRelease(tag);
  const issue = () => project.openIssue({ labels: [project.labels[0]] });
  const review = () => project.openReview({ commits: 3, files: 3 });
  const items = {
    talked: issue(),
    quiet: issue(),
    doomed: issue(),
    closed: issue(),
    closedAndDoomed: issue(),
    pushed: review(),
    checked: review(),
    approved: review(),
    merged: review(),
  };
  const { talked, quiet, closed, closedAndDoomed, pushed, checked, approved, merged } = items;
  project.setMilestone(quiet, milestone);
  project.retitle(quiet, "A first title");
  for (const label of project.labels.slice(1, 3)) project.label(talked, label);
  for (const change of ["close", "reopen", "close", "reopen"]) project[change](talked);
  const [comments, remarks] = [new Map(), new Map()];
  for (const item of [talked, closed, pushed, merged]) {
    for (const words of ["First", "Second", "Third"]) comments.set(item, project.comment(item, words));
  }
  for (const item of [pushed, checked, merged]) {
    for (const line of [1, 2, 3]) remarks.set(item, project.reviewComment(item, `On line ${line}`, { line }));
  }
  for (const item of [pushed, checked, approved, merged])
    project.startChecks(item, ["build", "lint", "test"]);
  project.finishChecks(pushed, "failure");
  for (const item of [approved, merged]) {
    project.finishChecks(item, "success");
    project.approve(item);
  }
  project.merge(merged);
  for (const item of [closed, closedAndDoomed]) project.close(item);
  const story = { ...items, comments, remarks };
  adapter.addOwnContent?.(project, story);
  clock.advance(HOUR);
  return story;
}

/** Two syncs, since the hourly work begins with the second. */
async function mirror(world, options) {
  await world.sync(options);
  await world.sync({ ...options, afterMs: 2 * HOUR });
  world.clock.advance(10 * MINUTE);
}

export const SITUATIONS = {
  "a first sync": async (world, adapter) => void fill(world, adapter),

  async "an update"(world, adapter, options) {
    const { project, clock } = world;
    const story = fill(world, adapter);
    const { talked, quiet, closed, pushed, checked, approved, comments, remarks } = story;
    await mirror(world, options);
    project.comment(talked, "Fourth");
    project.retitle(quiet, "A new title");
    project.editComment(closed, comments.get(closed), "Edited");
    project.comment(pushed, "Fourth");
    project.reviewComment(pushed, "On line 4", { line: 4 });
    project.push(pushed, { files: 4 });
    project.startChecks(pushed, ["build", "lint", "test"]);
    project.finishChecks(pushed, "failure");
    project.editComment(checked, remarks.get(checked), "Edited");
    project.resolveThread(checked, remarks.get(checked));
    project.finishChecks(checked, "success");
    project.merge(approved);
    project.comment(project.openIssue(), "First");
    adapter.changeOwnContent?.(project, story);
    clock.advance(2 * HOUR);
  },

  async "a weekly pass"(world, adapter, options) {
    const { project, clock } = world;
    const story = fill(world, adapter);
    const { talked, doomed, closedAndDoomed, pushed, approved, comments, remarks } = story;
    await mirror(world, options);
    project.deleteComment(talked, comments.get(talked));
    project.resolveThread(pushed, remarks.get(pushed));
    project.setMergeable(approved, false);
    for (const item of [doomed, closedAndDoomed]) project.delete(item);
    project.labels.push("new label");
    project.addMilestone("4.0");
    project.addRelease("v4");
    adapter.changeOwnContentSilently?.(project, story);
    clock.advance(8 * DAY);
  },
};
