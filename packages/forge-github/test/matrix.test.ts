import { matrix } from "@x/forge-suite";
import { describe } from "vitest";
import { adapter } from "./adapter.js";

const withOwnContent = {
  ...adapter,
  addOwnContent(project, story) {
    for (const context of ["ci/a", "ci/b", "ci/c"]) project.setStatus(story.checked, context, "success");
    // Enough discussions, comments and replies for a second page of each.
    const { discussions } = project;
    const [long] = Array.from({ length: 11 }, () => discussions.open());
    const [first] = Array.from({ length: 31 }, () => discussions.comment(long));
    for (let left = 21; left > 0; left--) discussions.reply(first);
  },
  changeOwnContent({ discussions }) {
    discussions.comment(discussions.all[0], "New");
    discussions.open();
  },
  changeOwnContentSilently({ discussions }) {
    discussions.reply(discussions.all[0].comments[0], "New");
    discussions.delete(discussions.all[1]);
  },
  needs: { "check-runs.json": ["pull.json"], "statuses.json": ["pull.json"] },
  believesEmpty: {
    "events.json": "when new",
    "labels.json": "when new",
    "milestones.json": "when new",
    "releases.json": "always",
  },
};

// The pairs share one server, and would spend its quota together.
const serverOptions = { quota: false };

describe("with a token", () => matrix(withOwnContent, { serverOptions }));
describe("anonymously", () => matrix(withOwnContent, { serverOptions, syncOptions: { token: undefined } }));
