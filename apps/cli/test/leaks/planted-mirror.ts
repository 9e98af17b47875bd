// A mirror of a public project, fetched with a login, that has a different word in each private place.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOUR } from "@x/test-forge";
import { scratch } from "@x/test-kit";
import { expect, onTestFinished } from "vitest";
import { run } from "../cli.js";

/**
 * A recipe has the forge's name as `forge`, and:
 * - `start()`, which starts its test forge, and `host`, if its command takes one;
 * - `onForge(world)`, which plants words through the test forge;
 * - `upload(world, item, name, content)`, if the test forge has uploads, which gives an address;
 * - `inFiles(world)`, which writes into the mirror what the real service sends and the test forge does not.
 */
export async function plantedMirror(recipe) {
  const server = await recipe.start();
  onTestFinished(() => server.close());
  const project = server.addProject("acme/widgets");
  const root = scratch();
  const dir = join(root, "mirror");
  const env = { NODE_EXTRA_CA_CERTS: server.caFile, HOME: root, TOKEN: server.token };
  const cli = (...args) => run(args, { env, cwd: root });
  const target = [recipe.forge, ...(recipe.host ? [recipe.host] : []), project.path, dir];
  async function sync(...flags) {
    server.clock.advance(HOUR);
    const result = await cli(
      ...target,
      "--api-url",
      server.apiUrl,
      "--token-env",
      "TOKEN",
      "--attachments",
      ...flags,
    );
    expect(result).toMatchObject({ code: 0 });
  }

  /** The sort of each word. `exits.ts` says where each sort may go. */
  const words = new Map();
  function word(sort, name) {
    const text = `zq${name.replaceAll(/\W/g, "").toLowerCase()}zq`;
    expect(words.has(text), text).toBe(false);
    words.set(text, sort);
    return text;
  }
  function edit(path, change) {
    const value = JSON.parse(readFileSync(join(dir, path), "utf8"));
    change(value);
    writeFileSync(join(dir, path), JSON.stringify(value, null, 2));
  }
  const issue = project.openIssue({ title: word("public", "public title") });
  const review = project.openReview();
  const world = { server, project, root, dir, env, cli, sync, words, word, edit, issue, review };
  /** Gives a picture's Markdown, whose name and content are words of this sort. */
  world.picture = (item, sort, name) =>
    recipe.upload
      ? ` ![](${recipe.upload(world, item, "shot.png", word(`${sort} file`, `${name} file`))})`
      : "";

  project.comment(issue, word("public", "public comment") + world.picture(issue, "public", "public"));
  const edited = project.comment(
    issue,
    word("earlier", "edited comment") + world.picture(null, "earlier", "edited comment"),
  );
  const removed = project.comment(review, word("earlier", "deleted comment"));
  const mentioner = project.openIssue({ body: word("earlier", "edited body") });
  const spam = project.openIssue({
    title: word("deleted", "spam title"),
    body: word("deleted", "spam body"),
  });
  project.comment(spam, word("deleted", "spam comment") + world.picture(spam, "deleted", "spam"));
  project.crossReference(issue, mentioner);
  recipe.onForge(world);
  await sync();

  project.editComment(issue, edited, "Reworded.");
  project.deleteComment(review, removed);
  project.editBody(mentioner, "Reworded.");
  project.delete(spam);
  await sync("--reconcile");
  await sync();
  const erased = [...words.keys()].find((text) => text.includes("editedbody"));
  recipe.inFiles({ ...world, erased });
  return world;
}
