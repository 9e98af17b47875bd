import { convergence } from "@x/forge-suite";
import { describe, expect } from "vitest";
import { adapter, expectDiscussions } from "./adapter.js";

/** Sets a status, or does something in a discussion. Without a weekly pass, only what moves a timestamp. */
function ownChange(project, rng, { except }) {
  const pick = (values) => values[Math.floor(rng() * values.length)];
  const { discussions } = project;
  const [discussion, pull] = [pick(discussions.all), pick(project.openItems("review"))];
  const comment = discussion && pick(discussion.comments);
  const text = `Words ${rng()}`;
  const loud = [
    () => discussions.open({ body: text }),
    discussion && (() => discussions.comment(discussion, text)),
  ];
  const silent = [
    pull && (() => project.setStatus(pull, `ci/${text}`, pick(["pending", "success", "failure"]))),
    comment && (() => discussions.reply(comment, text)),
    comment && (() => discussions.edit(comment, text)),
    comment && (() => discussions.deleteComment(discussion, comment)),
    discussion && (() => discussions.delete(discussion)),
  ];
  if (rng() < 0.5) pick([...loud, ...(except ? [] : silent)].filter(Boolean))();
}

const expectOwnFiles =
  (hasGraphQL) =>
  (world, items, essence, { reconciled }) => {
    for (const { number, dir } of items.filter(({ kind }) => kind === "review")) {
      const expected = world.project.expectedExtras(number);
      if (!hasGraphQL) delete expected["threads.json"];
      const files = Object.keys(expected).map((file) => [file, world.read(`${dir}/${file}`)]);
      expect(essence(Object.fromEntries(files)), dir).toEqual(essence(expected));
    }
    if (hasGraphQL) expectDiscussions(world);
    else if (reconciled) expect(world.paths().filter((path) => path.startsWith("discussions"))).toEqual([]);
  };

/** A cross-reference embeds its source, whose changes no pulse shows. */
const seenByPulse = (json) =>
  JSON.parse(
    JSON.stringify(adapter.essence(json), (key, value) => (key === "source" ? value.issue.id : value)),
  );

// Resolving a thread just before the pull request closes is seen, but not after.
// Turning Discussions on moves no timestamp.
const common = {
  ...adapter,
  ownChange,
  prepare: (project) => (project.discussions.enabled = true),
  silentChanges: [...adapter.silentChanges, "resolveThread"],
};

describe("with GraphQL", () => {
  convergence({ ...common, seenByPulse, expectOwnFiles: expectOwnFiles(true) }, { count: 5 });
});

describe("without GraphQL", () => {
  convergence(
    { ...common, expectOwnFiles: expectOwnFiles(false) },
    { count: 3, also: [65], serverOptions: { graphql: false } },
  );
});
