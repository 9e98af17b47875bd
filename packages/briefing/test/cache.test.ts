import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { lockMirror } from "@x/mirror";
import { seededRng } from "@x/test-forge";
import { describe, expect, test, vi } from "vitest";
import { followMirror, search as searchIn } from "../src/index.js";
import { FORGES, me, reviewer, settle, setUp, titles } from "./world.js";

async function withItems(provider) {
  const world = await setUp(provider);
  world.project.seed({ issues: 5, reviews: 3, closed: 2 });
  const ref = world.project.openIssue({ title: "Zebra", body: "Stripes." });
  await world.sync();
  settle();
  const { cacheDir } = world.places;

  /** How many items the catalog and the search index each had to read. */
  function reads() {
    const [listing, searching] = [vi.fn(), vi.fn()];
    world.list({ onProgress: listing });
    world.search("zebra", { onProgress: searching });
    return [listing.mock.calls.length, searching.mock.calls.length];
  }
  const answers = (options) => ({
    briefing: world.briefing(options),
    list: world.list({ state: "all", ...options }),
    hits: world
      .search("the", options)
      .map(({ file, snippet }) => `${file} ${snippet}`)
      .sort(),
  });
  const paths = () => readdirSync(cacheDir, { recursive: true }).map((path) => join(cacheDir, path));
  return {
    ...world,
    ref,
    reads,
    answers,
    paths,
    files: () => paths().filter((path) => statSync(path).isFile()),
  };
}

describe.each(FORGES)("%s", (provider) => {
  test("reads only what changed", async () => {
    const { project, sync, reads, ref, search } = await withItems(provider);
    await sync();
    expect([reads(), reads()]).toEqual([
      [11, 11],
      [0, 0],
    ]);
    await sync();
    expect(reads()).toEqual([0, 0]);
    project.editBody(ref, "Spots.");
    await sync();
    expect(reads()).toEqual([1, 1]);
    expect([search("stripes"), titles(search("spots"))]).toEqual([[], ["Zebra"]]);
  });

  test("after any changes, a kept cache answers as a new one does", async () => {
    const { project, sync, answers, scratch, tick } = await withItems(provider);
    const rng = seededRng(11);
    for (let round = 0; round < 6; round++) {
      expect(answers()).toEqual(answers({ cacheDir: join(scratch, `cache-${round}`) }));
      for (let step = 0; step < 5; step++, tick()) project.randomChange(rng);
      await sync({ reconcile: round % 3 === 1 });
    }
  });

  test("notices checks that finish, though the item's time stays", async () => {
    const { project, sync, entry } = await withItems(provider);
    const ref = project.openReview({ by: me });
    project.requestReview(ref, reviewer);
    project.startChecks(ref);
    await sync();
    await sync();
    expect(entry(ref).section).toBe("needs_review");
    project.finishChecks(ref, "failure");
    await sync();
    expect(entry(ref).section).toBe("blocked");
  });
});

test("trusts no file that changed a moment ago", async () => {
  const { dir, reads } = await withItems("github");
  vi.setSystemTime(statSync(join(dir, "issues")).birthtimeMs);
  expect([reads(), reads()]).toEqual([
    [11, 11],
    [11, 11],
  ]);
});

test("notices a removed bundle, and a backup that is copied over the mirror", async () => {
  const { project, sync, dir, scratch, ref, list, search } = await withItems("github");
  const backup = join(scratch, "backup");
  cpSync(dir, backup, { recursive: true });
  project.retitle(ref, "Okapi");
  await sync();
  const found = () => [list()[0].title, ...titles(search("stripes"))];
  expect(found()).toEqual(["Okapi", "Okapi"]);
  for (const path of readdirSync(backup, { recursive: true })) {
    const isData = !path.startsWith(".") && statSync(join(backup, path)).isFile();
    if (isData) writeFileSync(join(dir, path), readFileSync(join(backup, path)));
  }
  expect(found()).toEqual(["Zebra", "Zebra"]);
  const [closed] = project.items().filter(({ state }) => state !== "open");
  rmSync(join(dir, closed.dir), { recursive: true });
  expect(list({ state: "closed" })).toHaveLength(1);
});

test("is private, whatever the umask", async () => {
  const { answers, paths, places } = await withItems("github");
  const umask = process.umask(0);
  try {
    answers();
  } finally {
    process.umask(umask);
  }
  const modes = [places.cacheDir, ...paths()].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o700, 0o600, 0o600, 0o600]);
});

test.each([
  ["emptied", () => Buffer.alloc(0)],
  ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["replaced", () => Buffer.from('{"stamps":{}}\n'.repeat(500))],
  ["partly zeroed", (bytes) => bytes.fill(0, bytes.length >> 2, bytes.length >> 1)],
  ["altered", (bytes) => Buffer.from(bytes.toString("latin1").replaceAll('"open"', '"shut"'), "latin1")],
])("is made again if it was %s", async (_, damage) => {
  const { answers, files, reads, search } = await withItems("github");
  const right = [answers(), search("zebra")];
  for (const path of files()) writeFileSync(path, damage(readFileSync(path)));
  expect([answers(), search("zebra")]).toEqual(right);
  expect(reads()).toEqual([0, 0]);
});

test("answers without a cache if none can be kept, and says so", async () => {
  const { answers, scratch } = await withItems("github");
  writeFileSync(join(scratch, "file"), "");
  const onCacheError = vi.fn();
  expect(answers({ cacheDir: join(scratch, "file", "cache"), onCacheError })).toEqual(answers());
  expect(onCacheError).toHaveBeenCalledTimes(3);
});

test("clears away what a killed process left", async () => {
  const { answers, files } = await withItems("github");
  const right = answers();
  rmSync(files().find((path) => path.endsWith("items")));
  const left = join(dirname(files()[0]), ".work-killed");
  mkdirSync(join(left, "current.lock"), { recursive: true });
  utimesSync(left, 0, 0);
  expect(answers()).toEqual(right);
  expect(existsSync(left)).toBe(false);
});

test("notices a file of a small mirror that is edited in place", async () => {
  const { dir, ref, list, search, reads } = await withItems("github");
  reads();
  const path = join(dir, ref.dir, "issue.json");
  writeFileSync(path, readFileSync(path, "utf8").replace("Zebra", "Okapi"));
  expect([list()[0].title, titles(search("okapi"))]).toEqual(["Okapi", ["Okapi"]]);
});

test("reading with and without configured words rebuilds nothing", async () => {
  const { list } = await withItems("github");
  const onProgress = vi.fn();
  for (let round = 0; round < 3; round++)
    for (const approvalWords of [undefined, ["yes"]]) list({ approvalWords, onProgress });
  expect(onProgress).toHaveBeenCalledTimes(2 * 11);
});

test("the caches of a removed or replaced mirror, and of the first release, are deleted", async () => {
  const { sync, scratch, dir, places, list, search, briefing } = await withItems("github");
  const from = join(scratch, "other");
  const count = () => readdirSync(places.cacheDir).length;
  list();
  for (const read of [list, briefing, () => search("zebra")]) {
    cpSync(dir, from, { recursive: true });
    search("zebra", { from });
    const former = join(places.cacheDir, "0123456789abcdef0123");
    mkdirSync(former);
    writeFileSync(join(former, "search.sqlite"), "zebra");
    utimesSync(former, 1, 1);
    expect(count()).toBe(3);
    rmSync(from, { recursive: true });
    read();
    expect(count()).toBe(1);
  }
  cpSync(dir, from, { recursive: true });
  search("zebra", { from });
  rmSync(from, { recursive: true });
  await sync({ into: from });
  mkdirSync(join(places.cacheDir, "not-ours"));
  list();
  expect(readdirSync(places.cacheDir)).toEqual([expect.any(String), "not-ours"]);
});

test("a followed mirror answers from memory, yet sees a sync's first write", async () => {
  const { open, edit, dir, places, ref, files } = await withItems("github");
  for (let number = 100; number < 700; number++) {
    mkdirSync(join(dir, `issues/${number}`));
    writeFileSync(join(dir, `issues/${number}/issue.json`), '{"state": "closed"}');
  }
  const current = followMirror(open());
  const find = (query) => titles(searchIn([current()], query, places).items);
  expect(find("stripes")).toEqual(["Zebra"]);

  // Neither the cache's file nor the bundles are looked at again, until a minute has passed.
  for (const path of files()) rmSync(path);
  edit(`${ref.dir}/issue.json`, (raw) => ({ ...raw, title: "Okapi" }));
  expect([find("okapi"), files()]).toEqual([[], []]);
  vi.setSystemTime(Date.now() + 61_000);
  expect(find("okapi")).toEqual(["Okapi"]);

  const store = await lockMirror(dir);
  expect(find("giraffe")).toEqual([]);
  await store.put("issues/100/issue.json", { state: "closed", title: "Giraffe" });
  expect(find("giraffe")).toEqual(["Giraffe"]);
  await store.close();
  edit("manifest.json", (manifest) => ({ ...manifest, state: "partial" }));
  expect(searchIn([current()], "giraffe", places).sources[0].state).toBe("partial");
});
