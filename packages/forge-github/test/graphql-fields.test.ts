// An answer holds every field that its query asked for, if only as null. So a field that is read and is not
// there was never asked for, and the code that reads it always gets undefined.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "@x/forge-suite";
import { digest, readEarlier, serialise, withKeptNames } from "@x/mirror";
import { addSampleContent, DAY, HOUR, people } from "@x/test-forge";
import { expect, it, onTestFinished, vi } from "vitest";
import * as discussionQueries from "../src/graphql/discussion-queries.js";
import * as pulseQueries from "../src/graphql/pulse-queries.js";
import { githubNormaliser } from "../src/index.js";
import { adapter } from "./adapter.js";

const [, PULL, DISCUSSION] = githubNormaliser.layout.kinds;
/** What `await` and `JSON.stringify` look for in any object. */
const PROBES = ["then", "toJSON"];

/** Gives `value` as it is, but adds to `unasked` the path of each field that is read and is not there. */
function watched(value, path, unasked) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => watched(each, path, unasked));
  const fields = Object.entries(value).map(([key, each]) => [key, watched(each, `${path}.${key}`, unasked)]);
  return new Proxy(Object.fromEntries(fields), {
    get(target, key) {
      if (typeof key === "string" && !(key in target) && !PROBES.includes(key)) unasked.add(`${path}.${key}`);
      return target[key];
    },
  });
}

/** A project that fills every nullable field, and needs every query. */
async function withEverything() {
  const world = await setUp(adapter, {});
  const { project } = world;
  addSampleContent(project);
  const pull = project.openReview();
  const threads = Array.from({ length: 101 }, (_, line) =>
    project.reviewComment(pull, "Why?", { line: line + 1 }),
  );
  project.resolveThread(pull, threads[0]);
  const { discussions } = project;
  const [answered, unanswered] = [discussions.open(), discussions.open()];
  const [answer, deleted] = Array.from({ length: 31 }, () => discussions.comment(answered));
  for (let n = 0; n < 21; n++) discussions.reply(answer);
  discussions.reply(deleted);
  discussions.deleteComment(answered, deleted);
  discussions.chooseAnswer(answered, answer, { by: people.reviewer });
  discussions.close(answered);

  function model(kind, { dir }, watch = (value) => value) {
    const read = (file) =>
      existsSync(join(world.dir, dir, file)) ? watch(world.read(`${dir}/${file}`), file) : undefined;
    return githubNormaliser.item(kind, read(kind.files[0]), read);
  }
  return { ...world, pull, answered, unanswered, answer, model };
}

it("has a model that reads only fields that were asked for", async () => {
  const { sync, pull, answered, unanswered, model } = await withEverything();
  await sync();
  const unasked = new Set();
  for (const discussion of [answered, unanswered])
    model(DISCUSSION, discussion, (value, file) => watched(value, file, unasked));
  const { entries } = model(PULL, pull, (value, file) =>
    file === "threads.json" ? watched(value, file, unasked) : value,
  );
  expect(entries.some(({ thread }) => thread?.resolved_by)).toBe(true);
  expect([...unasked]).toEqual([]);
});

it("syncs, and takes pulses, reading only fields that were asked for", async () => {
  const { sync, project, server, pull, unanswered } = await withEverything();
  const [unasked, sent] = [new Set(), []];
  server.beforeRequest = ({ body }) => void sent.push(body);
  const parse = JSON.parse.bind(JSON);
  let answers = 0;
  const spy = vi.spyOn(JSON, "parse").mockImplementation((text, reviver) => {
    const value = parse(text, reviver);
    if (!String(text).startsWith('{"data":')) return value;
    answers++;
    return { ...value, data: watched(value.data, "data", unasked) };
  });
  onTestFinished(() => spy.mockRestore());
  await sync();
  await sync();
  project.setMergeable(pull, null);
  project.discussions.delete(unanswered);
  await sync({ afterMs: 7 * DAY });

  const queries = [...Object.values(discussionQueries), ...Object.values(pulseQueries)];
  const names = queries.flatMap((query) => /^query \w+\(/.exec(query.text ?? query) ?? []);
  expect(names.filter((name) => !sent.some((body) => body.includes(name)))).toEqual([]);
  expect(answers).toBeGreaterThanOrEqual(names.length);
  expect([...unasked]).toEqual([]);
});

it("names who chose a discussion's answer and links to it, also once that account is deleted", async () => {
  const { sync, server, dir, answered, answer, model } = await withEverything();
  await sync();
  const chosen = (item) => item.entries.find(({ type }) => type === "event");
  expect(chosen(model(DISCUSSION, answered))).toMatchObject({
    author: { login: people.reviewer },
    body: expect.stringMatching(new RegExp(`^chose the answer https:.*#discussioncomment-${answer.id}$`)),
  });
  server.deleteAccount(people.reviewer);
  server.deleteAccount(people.contributor);
  await sync({ afterMs: HOUR });
  const kept = readEarlier(dir, { kind: DISCUSSION, number: answered.number });
  const named = withKeptNames(model(DISCUSSION, answered), kept);
  expect(chosen(named).author).toMatchObject({ login: people.reviewer, deleted: true });
  const authors = [named, ...named.entries.filter(({ type }) => type === "comment")].map(
    ({ author }) => author.login,
  );
  expect(new Set(authors)).toEqual(new Set([people.contributor]));
});

it("rewrites only the answered discussions of a mirror whose query did not ask who chose", async () => {
  const { sync, dir, read, meta, answered, unanswered } = await withEverything();
  await sync();
  await sync();
  for (const discussion of [answered, unanswered]) {
    const write = (file, value) => writeFileSync(join(dir, discussion.dir, file), serialise(value));
    const older = { ...read(`${discussion.dir}/discussion.json`), answerChosenBy: undefined };
    const revision = digest({ ...older, comments: read(`${discussion.dir}/comments.json`) });
    write("discussion.json", older);
    write("sync-meta.json", { ...meta(discussion), revision });
  }
  expect((await sync({ afterMs: HOUR })).itemsChanged).toBe(1);
  expect(read(`${answered.dir}/discussion.json`).answerChosenBy.login).toBe(people.reviewer);
});
