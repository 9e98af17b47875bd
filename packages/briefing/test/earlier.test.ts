import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lockMirror } from "@x/mirror";
import { describe, expect, test } from "vitest";
import { conversations, conversationText, forget, hitsText, show as showItem } from "../src/index.js";
import { contributor, FORGES, me, setUp } from "./world.js";

const holders = (dir, word) =>
  readdirSync(dir, { recursive: true }).filter(
    (path) => statSync(join(dir, path)).isFile() && readFileSync(join(dir, path)).includes(word),
  );

async function withEdits(provider) {
  const world = await setUp(provider);
  const { project, sync, tick } = world;
  const ref = project.openReview({ title: "secret title", body: "secret body" });
  const other = project.openIssue({ body: "An okapi." });
  const ids = ["secret edited", `@${me} secret deleted`, "Last."].map(
    (body) => (tick(), project.comment(ref, body)),
  );
  await sync();
  world.briefing();
  world.search("secret");
  project.retitle(ref, "Title");
  project.editBody(ref, "Body.");
  project.editBody(other, "Nothing.");
  project.editComment(ref, ids[0], "First.");
  project.deleteComment(ref, ids[1]);
  await sync({ reconcile: true });
  return { ...world, ref, other, reference: `!${ref.number}` };
}

describe.each(FORGES)("%s", (provider) => {
  test("earlier texts are counted, and given in their places only on request", async () => {
    const { show, search, open, ref, reference, places } = await withEdits(provider);
    expect(conversationText(show(ref))).toContain("Earlier texts: 3 edited, 1 deleted");
    // The forges themselves go on showing a former title, in the event of its change.
    expect(JSON.stringify([show(ref), ...conversations(open(), { earlier: true })])).not.toMatch(
      /secret (body|edited|deleted)/,
    );
    const text = conversationText(showItem(open(), reference, { earlier: true }));
    expect(text.match(/\[edited\]|\[deleted\]|(?<=│ ).*/g)).toEqual([
      ...["Body.", "[edited]", "secret title", "[edited]", "secret body"],
      ...["First.", "[edited]", "secret edited", "[deleted]", `@${me} secret deleted`, "Last."],
    ]);
    expect(search("secret")).toEqual([]);
    const hits = search('"secret deleted" last', { earlier: true });
    expect(hits).toMatchObject([{ reference: show(ref).reference }]);
    const [hit] = search("deleted", { earlier: true });
    expect(hit).toMatchObject({
      earlier: true,
      snippet_author: contributor,
      file: `.forge-sync/earlier/${ref.dir}.json`,
    });
    expect(hitsText([hit])).toContain("earlier text");
    expect(holders(places.cacheDir, "secret").filter((path) => path.endsWith("words"))).toEqual([]);
  });

  test("forget leaves no byte of an item's earlier texts, and keeps those of others", async () => {
    const { open, scratch, places, reference, search, show, ref } = await withEdits(provider);
    expect(holders(places.cacheDir, "secret")).toHaveLength(2);
    expect(await forget(open(), [reference, reference], places)).toMatchObject([
      { texts: { length: 4 }, damaged: false },
    ]);
    for (const word of ["secret body", "secret edited", "secret deleted"])
      expect(holders(scratch, word)).toEqual([]);
    expect(search("secret", { earlier: true })).toEqual([]);
    expect(holders(places.cacheDir, "secret")).toEqual([]);
    expect(show(ref).earlier_texts).toEqual({ edited: 0, deleted: 0 });
    expect(search("okapi", { earlier: true })).toHaveLength(1);
  });
});

test("forget erases nothing if an item is unknown or a sync is running", async () => {
  const { open, places, reference, dir, ref } = await withEdits("github");
  await expect(forget(open(), [reference, "99"], places)).rejects.toMatchObject({ code: "ERR_NO_SUCH_ITEM" });
  const store = await lockMirror(dir);
  await expect(forget(open(), [reference], places)).rejects.toMatchObject({ code: "ERR_MIRROR_LOCKED" });
  await store.close();
  expect(existsSync(join(dir, `.forge-sync/earlier/${ref.dir}.json`))).toBe(true);
});

test("a damaged file of earlier texts is a gap, and is erased even without its bundle", async () => {
  const { open, places, reference, dir, ref, show, search } = await withEdits("github");
  const path = join(dir, `.forge-sync/earlier/${ref.dir}.json`);
  writeFileSync(path, '[{"text": "secret');
  expect(show(ref).gaps).toEqual([expect.stringContaining("damaged")]);
  expect(search("okapi", { earlier: true })).toHaveLength(1);
  rmSync(join(dir, ref.dir), { recursive: true });
  expect(await forget(open(), [reference], places)).toMatchObject([{ texts: [], damaged: true }]);
  expect(existsSync(path)).toBe(false);
});
