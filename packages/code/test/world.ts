import { join } from "node:path";
import { GitRepository } from "@x/test-forge";
import { git, scratch } from "@x/test-kit";
import { updateRepository } from "../src/index.js";

const reviewRefs = "refs/pull/*/head";

/** A remote with one commit on `main`, and a place for its copy. */
export function setUp() {
  const root = scratch();
  const origin = new GitRepository(join(root, "origin.git"));
  const [dir, remote] = [join(root, "copy.git"), { url: origin.dir }];
  const first = origin.add("main", { "a.txt": "one\n" });
  return {
    root,
    origin,
    dir,
    remote,
    first,
    update: (options) => updateRepository(dir, remote, { reviewRefs, ...options }),
  };
}

export const refsOf = (dir, ...patterns) =>
  git(dir, "for-each-ref", "--format=%(refname) %(objectname)", ...patterns);
export const liveRefs = (dir) => refsOf(dir, "refs/heads", "refs/tags");
export const reachable = (dir) => git(dir, "rev-list", "--all").split("\n");
