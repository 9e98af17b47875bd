import { addSampleContent } from "@x/test-forge";
import { chromiumPath as executablePath } from "@x/test-kit";
import { expect, onTestFinished, test } from "vitest";
import { briefingHtml } from "../src/index.js";
import { HOSTILE, hostileWorld } from "./hostile.js";

function luminance(color) {
  const [r, g, b] = color.match(/\d+/g).map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}

test.runIf(executablePath)(
  "the page is legible light and dark, fits a phone, and runs and fetches nothing",
  async () => {
    const { briefing } = await hostileWorld("github", addSampleContent);
    // Without its policy, so that the escaping alone is put to the test.
    const html = briefingHtml(briefing()).replace(/<meta http-equiv="Content-Security-Policy".*/, "");
    expect(briefingHtml(briefing())).toContain("default-src 'none'");
    const { chromium } = await import("playwright-core");
    const browser = await chromium.launch({ executablePath });
    onTestFinished(() => browser.close());

    for (const colorScheme of ["light", "dark"]) {
      const page = await browser.newPage({
        colorScheme,
        offline: true,
        viewport: { width: 360, height: 700 },
      });
      const requests = [];
      page.on("request", (request) => requests.push(request.url()));
      await page.setContent(html);
      const styles = (selector, name) =>
        page.$$eval(
          selector,
          (nodes, key) => nodes.map((node) => globalThis.getComputedStyle(node)[key]),
          name,
        );

      expect(await page.title()).toMatch(/^Briefing: 9 for you/);
      expect(await page.locator("h2").count()).toBe(6);
      expect(await page.locator("script, img, a:not([href^='https://'], h1 [href^='#'])").count()).toBe(0);
      expect(await page.locator(".title").allTextContents()).toEqual(
        expect.arrayContaining(HOSTILE.slice(1, 3)),
      );
      expect(await page.$eval("html", (root) => root.scrollWidth)).toBe(360);
      expect((await page.locator("svg rect").first().boundingBox()).width).toBeGreaterThan(50);
      expect(requests).toEqual([]);

      const [card] = (await styles("section", "backgroundColor")).map(luminance);
      expect(card > 0.5).toBe(colorScheme === "light");
      for (const ink of (await styles("h2, .title, .state, .meta, .reason, .snippet, .soft", "color")).map(
        luminance,
      )) {
        expect(Math.max(ink, card) / Math.min(ink, card)).toBeGreaterThan(4.5);
      }
    }
  },
);
