// In real Chromium, the reader keeps my place, and its keys go on from there.
import { people } from "@x/test-forge";
import { chromiumPath as executablePath } from "@x/test-kit";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { longReview } from "./review.js";
import { setUp } from "./setup.js";

describe.runIf(executablePath)("in Chromium", () => {
  let browser;
  beforeAll(async () => void (browser = await chromium.launch({ executablePath })));
  afterAll(() => browser.close());

  async function open(world, path = "") {
    const page = await browser.newPage({ viewport: { width: 1200, height: 600 } });
    onTestFinished(() => page.close());
    await page.goto((await world.start()).url + path);
    const focused = () => page.locator(":focus").textContent();
    return { page, focused, after: async (key) => (await page.keyboard.press(key), focused()) };
  }

  it("puts the next row in the place of a snoozed one, and u brings it back", async () => {
    const world = await setUp();
    for (let at = 0; at < 15; at++)
      world.project.openIssue({ title: `Ask ${at}`, body: `@${people.maintainer}?` });
    await world.sync();
    const { page, focused, after } = await open(world);
    const rows = page.locator("#your_turn .rows > li");
    const [own, next, third] = (await rows.locator(".title").allTextContents()).slice(3);
    await rows.nth(3).scrollIntoViewIfNeeded();
    const { y } = await rows.nth(3).boundingBox();
    await rows.nth(3).getByRole("button").click();
    await page.getByRole("status").waitFor();
    await expect.poll(focused).toBe(next);
    expect(Math.abs((await rows.nth(3).boundingBox()).y - y)).toBeLessThan(2);
    expect(await after("j")).toBe(third);
    await page.keyboard.press("u");
    await page.getByText("Undone.").waitFor();
    await expect.poll(focused).toBe(own);
    await page.reload();
    expect(await page.getByRole("status").count()).toBe(0);
  });

  it("goes through a long review by what is new and what is open, and filters it", async () => {
    const world = await longReview();
    const { page, after } = await open(world, world.pathOf(world.ref));
    const { y, height } = await page.locator(".overview").boundingBox();
    expect(y + height).toBeLessThan(600);
    expect([await after("n"), await after("n"), await after("n")]).toEqual(
      ["Not settled", "One more", "Not settled"].map((words) => expect.stringContaining(words)),
    );
    expect(await after("o")).toMatch(/:9 .*Unresolved/);
    expect(await after("j")).toContain("Point 8");

    const shown = async (filter) => {
      await page.getByLabel(filter, { exact: true }).check();
      return [
        await page.locator(".part:visible").count(),
        await page.getByRole("button", { name: "Mark as read" }).isVisible(),
      ];
    };
    expect(await shown("New")).toEqual([2, true]);
    expect(await shown("Open threads")).toEqual([3, false]);
  });

  it("keeps what I had unfolded, and where I was, on Back and after marking it as read", async () => {
    const world = await longReview();
    const { page } = await open(world, world.pathOf(world.ref));
    const thread = page.locator(".thread", { hasText: "Point 10" });
    await thread.locator("summary").first().click();
    const { y } = await thread.boundingBox();
    await page.evaluate("document.querySelector('.brand').click()");
    await page.getByRole("heading", { name: "Briefing" }).waitFor();
    await page.goBack();
    await expect.poll(async () => Math.round((await thread.boundingBox()).y)).toBe(Math.round(y));
    expect(await thread.getAttribute("open")).toBe("");
    await page.keyboard.press("m");
    await page.getByRole("status").waitFor();
    await expect.poll(() => thread.getAttribute("open")).toBe("");
    expect(await page.locator(".comment.new").count()).toBe(0);
  });
});
