import { brief, conversationText, forget, list, newSince, show } from "@x/briefing";
import { search } from "@x/briefing/search";
import { people } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { filesBelow, FORGES, mainText, setUp } from "./setup.js";

const by = "sample-leaver";

describe.each(FORGES)("on %s, the name of a deleted account", (provider) => {
  async function afterDeletion() {
    const world = await setUp(provider);
    const { project, forge, sync } = world;
    const issue = project.openIssue({ by });
    const comment = project.comment(issue, "Words", { by });
    project.label(issue, "bug", { by });
    project.openIssue();
    await sync();
    forge.deleteAccount(by);
    project.comment(issue, "Later", { by: people.maintainer });
    await sync();
    return { ...world, issue, comment };
  }

  it("stands in its places when earlier texts are asked for, and is only counted otherwise", async () => {
    const { open, storage } = await afterDeletion();
    const text = conversationText(show(open(), "1", { earlier: true }));
    for (const words of [
      `opened by ${by}`,
      `${by} commented`,
      `${by} added the label`,
      `Deleted accounts: ${by}`,
    ])
      expect(text).toContain(words);
    expect(text).not.toMatch(/ghost|Earlier texts/i);
    const plain = show(open(), "1");
    expect(conversationText(plain)).toMatch(/opened by ghost[^]*Deleted accounts: 1 name kept/);
    expect(JSON.stringify([plain, list([open()], storage), brief([open()], storage)])).not.toContain(by);
  });

  it.each([by, `author:${by}`, `commenter:${by}`])("is found as %s among earlier texts", async (query) => {
    const { open, storage } = await afterDeletion();
    const { items } = search([open()], query, { ...storage, earlier: true });
    expect(items).toMatchObject([{ number: 1, author: by, entry_id: null }]);
    expect(search([open()], query, storage).items).toEqual([]);
    expect(JSON.stringify(filesBelow(storage.cacheDir))).not.toContain(by);
  });

  it("stays with a comment that is deleted afterwards", async () => {
    const { project, issue, comment, sync, open } = await afterDeletion();
    project.deleteComment(issue, comment);
    await sync({ reconcile: true });
    const deleted = show(open(), "1", { earlier: true }).conversation.filter((step) => step.deleted);
    expect(deleted).toMatchObject([{ body: "Words", author: by, author_deleted: true }]);
  });

  it("does not make a comment new that was read as the ghost's", async () => {
    const { open, storage } = await afterDeletion();
    brief([open()], storage).acknowledge();
    const item = show(open(), "1", { earlier: true });
    expect(item.conversation.filter(newSince(open(), item, storage))).toEqual([]);
  });

  it("is served, never exported, and erased by forget", async () => {
    const world = await afterDeletion();
    const reader = await world.start();
    const page = async () => mainText(await reader.page(world.pathOf(world.issue)));
    expect((await page()).match(/deleted account/g)).toHaveLength(2);
    expect(await page()).toContain(`${by} commented`);
    for (const format of ["html", "markdown"]) {
      await world.export({ format });
      const exported = JSON.stringify(filesBelow(world.out));
      expect(exported).toContain("Words");
      expect(exported).not.toMatch(new RegExp(`${by}|deleted account`, "i"));
    }
    await forget(world.open(), ["#1"], world.storage);
    expect(await page()).toContain("ghost commented");
    expect(JSON.stringify(filesBelow(world.scratch))).not.toContain(by);
  });
});
