import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setUp, uploadMatrix } from "@x/forge-suite";
import { forgetEarlier, lockMirror } from "@x/mirror";
import { expect, it } from "vitest";
import { forgejoNormaliser } from "../src/index.js";
import { adapter, giteaAdapter } from "./adapter.js";

const saved = ({ read, dir }) =>
  Object.fromEntries(
    Object.entries(read("attachments/index.json")).map(([url, { file }]) => [
      url,
      file ? readFileSync(join(dir, file), "utf8") : "unavailable",
    ]),
  );

it("saves what is attached to a body or a comment, linked or not, below a sub-path", async () => {
  const world = await setUp(giteaAdapter, {});
  const { project, sync } = world;
  const [issue, pull] = [project.openIssue(), project.openReview()];
  const urls = [
    project.attach(issue, "a.png", "On an issue"),
    project.attach(pull, "b.txt", "On a pull request"),
    project.attach(pull, "c.txt", "On a comment", project.comment(pull)),
  ];
  const relative = `/attachments/${urls[0].split("/").at(-1)}`;
  project.comment(issue, `![shot](${relative}) and https://elsewhere.example${relative}`);
  await sync({ attachments: true, token: undefined });
  expect(saved(world)).toEqual({
    [urls[0]]: "On an issue",
    [relative]: "On an issue",
    [urls[1]]: "On a pull request",
    [urls[2]]: "On a comment",
  });
});

it("forgets a deleted comment's file, though its text had no link to it", async () => {
  const world = await setUp(giteaAdapter, {});
  const { project, sync } = world;
  const issue = project.openIssue();
  const id = project.comment(issue, "See the file.");
  const url = project.attach(issue, "c.txt", "A password", id);
  await sync({ attachments: true });
  project.deleteComment(issue, id);
  await sync({ attachments: true, reconcile: true });
  expect(saved(world)).toEqual({ [url]: "A password" });
  const store = await lockMirror(world.dir);
  await forgetEarlier(store, forgejoNormaliser, { kind: forgejoNormaliser.layout.kinds[0], number: 1 });
  await store.close();
  expect(saved(world)).toEqual({});
});

it("does not use the token for a public repository's link to a private upload", async () => {
  const world = await setUp(adapter, {});
  const secret = world.server.addProject("acme/secret", { private: true });
  const url = secret.attach(secret.openIssue(), "plan.txt", "Private");
  world.project.openIssue({ body: url });
  await world.sync({ attachments: true });
  expect(saved(world)).toEqual({ [url]: "unavailable" });
});

it.each([
  ["a private repository", ({ project }) => (project.options.private = true)],
  ["a server that demands a login", ({ server }) => (server.options.requiresSignIn = true)],
])("uses the token for %s", async (_name, hide) => {
  const world = await setUp(adapter, {});
  const url = world.project.attach(world.project.openIssue(), "plan.txt", "Ours");
  hide(world);
  await world.sync({ attachments: true });
  expect(saved(world)).toEqual({ [url]: "Ours" });
});

uploadMatrix(adapter, ({ project }, ...file) => project.attach(...file));
