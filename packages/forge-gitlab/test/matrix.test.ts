import { matrix } from "@x/forge-suite";
import { adapter } from "./adapter.js";

matrix({
  ...adapter,
  addOwnContent(project, { talked, quiet, pushed }) {
    for (const item of [talked, quiet, pushed]) project.addTodo(item);
  },
  changeOwnContent: (project, { checked }) => project.addTodo(checked),
  needs: { "pipeline.json": ["merge-request.json"], "failed-jobs.json": ["merge-request.json"] },
  believesEmpty: {
    // GitLab counts only what people wrote.
    "discussions.json": (rows) => rows.every(({ notes }) => notes[0].system),
    "resource-state-events.json": "when new",
    "resource-label-events.json": "when new",
    "labels.json": "when new",
    "milestones.json": "when new",
    "releases.json": "always",
    "todos.json": "always",
  },
});
