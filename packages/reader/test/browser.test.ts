// Real Chromium, through both the served reader and an exported site.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { addSampleContent, people } from "@x/test-forge";
import { chromiumPath as executablePath } from "@x/test-kit";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ELSEWHERE, HOSTILE } from "./hostile.js";
import { PNG, setUp } from "./setup.js";

if (!executablePath)
  process.stderr.write("Skipped the reader's browser and accessibility tests: Chromium is not on PATH.\n");

const RICH = `# Plan\n- [x] one\n- [ ] two\n\n|a|b|\n|-|-|\n|1|2|\n\n> [!NOTE]\n> See #1.\n
\`\`\`js\n// ${"A long line. ".repeat(20)}\nconst n = f("x", 1);\n\`\`\`\n
<details><summary>Log</summary>\n\nHidden\n</details>\n\n![A dot](https://files.example/a.png)`;
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Gives the address of the site's top, and what ends the address of a page. */
const FORMS = {
  served: async (world) => ({ root: (await world.start()).url, ending: "" }),
  async "exported, from file://"(world) {
    await world.export();
    return { root: `${pathToFileURL(world.out)}/`, ending: ".html" };
  },
  async "exported, from a sub-path"(world) {
    await world.export();
    const origin = await listen(({ url }, response) => {
      const path = join(world.out, /^\/some\/where\/([^?]*)/.exec(url)?.[1] ?? "missing");
      if (!existsSync(path)) return response.writeHead(404).end();
      response
        .writeHead(200, { "content-type": TYPES[extname(path)] ?? "image/png" })
        .end(readFileSync(path));
    });
    return { root: `${origin}/some/where/`, ending: ".html" };
  },
};

describe.runIf(executablePath)("in Chromium", () => {
  let browser;
  beforeAll(async () => void (browser = await chromium.launch({ executablePath })));
  afterAll(() => browser.close());

  /** `problems` gathers script errors, refusals by the policy, and requests that leave the site. */
  async function open(world, form, options) {
    const { root, ending } = await FORMS[form](world);
    const page = await browser.newPage(options);
    onTestFinished(() => page.close());
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (request) => request.url().startsWith(root) || problems.push(request.url()));
    const go = (path, query = "") => page.goto(root + (path || (ending && "index")) + ending + query);
    return { page, go, problems, issues: ending ? "acme-widgets/issues/open" : "list" };
  }

  async function sample() {
    const world = await setUp();
    const { project } = world;
    const { ready } = addSampleContent(project);
    project.comment(ready, RICH);
    project.reviewComment(ready, "```suggestion\nreturn 1;\n```");
    project.resolveThread(ready, project.reviewComment(ready, "Ask the café's quokka about BIP-352 和数据."));
    await world.sync();
    world.attach(["https://files.example/a.png", "image/png", PNG]);
    return { ...world, review: world.pathOf(ready) };
  }

  it.each(Object.keys(FORMS))(
    "%s: works by keyboard, and a search leads into a folded thread",
    async (form) => {
      const { page, go, problems, issues } = await open(await sample(), form);
      await go(issues);
      for (const key of "jjjk") await page.keyboard.press(key);
      expect(await page.locator(":focus").textContent()).toBe(
        await page.locator(".title").nth(1).textContent(),
      );
      await page.keyboard.press("/");
      await page.keyboard.type("quokka cafe\n");
      await page.locator(".snippet mark", { hasText: "quokka" }).waitFor();
      await page.keyboard.press("j");
      await page.keyboard.press("Enter");
      await page.locator(":target", { hasText: "quokka" }).waitFor({ state: "visible" });
      await page.getByAltText("A dot").scrollIntoViewIfNeeded();
      await expect.poll(() => page.getByAltText("A dot").evaluate((image) => image.naturalWidth)).toBe(1);
      expect(problems).toEqual([]);
    },
  );

  it("draws formulas within a phone's width, and under the page's policy", async () => {
    const world = await setUp();
    const body = String.raw`$\frac{a}{b}$[^1]

$$x = \sum_{i=0}^{n} 2^i \tag{1}$$

$$${"a + ".repeat(40)}b$$

[^1]: A note`;
    const issue = world.project.openIssue({ body });
    await world.sync();
    const { page, go, problems } = await open(world, "served", { viewport: { width: 390, height: 800 } });
    await go(world.pathOf(issue));
    const [above, below, numbered] = await Promise.all(
      [0, 1, 2].map((at) => page.locator("math mi").nth(at).boundingBox()),
    );
    expect(above.y).toBeLessThan(below.y);
    expect(numbered.x).toBeLessThan(390);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
    await page.getByLabel("Footnote 1").click();
    expect(await page.locator(":target").textContent()).toContain("A note");
    expect(problems).toEqual([]);
  });

  it("searches an export by phrase, prefix and qualifier", async () => {
    const { page, go } = await open(await sample(), "exported, from file://");
    for (const [query, count] of [
      ['"the caller checks"', 1],
      ['"checks the caller"', 0],
      ["quok*", 1],
      ["bip-352", 1],
      ["数", 1],
      ["quokkas", 1],
      ["label:bug", 3],
      ["label:bug is:open", 2],
      [`author:${people.newcomer} guide`, 1],
      ["is:merged", 1],
      [`involves:${people.maintainer} is:issue is:open`, 1],
      ["wombat", 0],
    ]) {
      await go("search", `?${new URLSearchParams({ q: query })}`);
      await page.getByText(/^\d+ result|^Nothing matches/).waitFor();
      expect(await page.locator(".title").count(), query).toBe(count);
    }
    await go("search", "?q=%231");
    await page.waitForURL(/\/1\.html$/);
  });

  it.each([
    ["served", "light", 1200],
    ["served", "dark", 360],
    ["exported, from file://", "dark", 1200],
    ["exported, from file://", "light", 360],
  ])("%s: passes the accessibility check, %s, at %i pixels", async (form, colorScheme, width) => {
    const world = await sample();
    const { page, go, issues } = await open(world, form, { colorScheme, viewport: { width, height: 800 } });
    const errorPages = form === "served" ? [["nothing"]] : [];
    for (const [path, query] of [
      [""],
      [issues],
      ["search", "?q=quokka"],
      [world.review],
      [`${world.review}-files`],
      ...errorPages,
    ]) {
      await go(path, query);
      if (query) await page.locator("p.snippet").waitFor();
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
      expect(
        violations.map(({ id, nodes }) => `${path}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
      ).toEqual([]);
      expect(await page.evaluate("document.documentElement.scrollWidth"), path).toBe(width);
    }
    const background = await page.evaluate("getComputedStyle(document.body).backgroundColor");
    expect(background === "rgb(255, 255, 255)").toBe(colorScheme === "light");
  });

  it("needs no JavaScript to read, filter, snooze and mark as read", async () => {
    const { page, go } = await open(await sample(), "served", { javaScriptEnabled: false });
    await go("");
    const first = await page.locator("#up_next .title").first().textContent();
    await page.getByRole("button", { name: "Snooze" }).first().click();
    await page.getByText("Snoozed (1)").waitFor();
    expect(await page.locator("#up_next .title").allTextContents()).not.toContain(first);
    await page.getByRole("button", { name: "Mark all as read" }).click();
    await page.getByText(/^Marked \d+ items as read/).waitFor();
    await page.getByRole("link", { name: "Pull requests" }).click();
    await page.getByLabel("State").selectOption("merged");
    await page.getByRole("button", { name: "Filter" }).click();
    await page.waitForURL(/state=merged/);
    await page.getByRole("link", { name: "Document the theme tokens" }).click();
    await page.getByText("As discussed at the last release.").waitFor();
  });

  it.each(["served", "exported, from file://"])(
    "%s: lets nothing of a stranger's take effect",
    async (form) => {
      const requests = [];
      const elsewhere = await listen(({ url }, response) => requests.push(url) && response.end());
      const texts = HOSTILE.map((text) => text.replaceAll(ELSEWHERE, elsewhere));
      const all = `quokka ${texts.join(" ")}`;
      const world = await setUp();
      const { project } = world;
      const review = project.openReview({ title: all, body: texts.join("\n\n"), labels: texts });
      project.requestReview(review, people.maintainer);
      project.setMilestone(review, project.addMilestone(all));
      project.startChecks(review, texts);
      for (const text of texts) project.comment(review, `@${people.maintainer} ${text}`, { by: text });
      project.reviewComment(review, all, { path: all });
      await world.sync();
      world.edit(`${review.dir}/pull.json`, ({ head }) => (head.ref = all));
      world.edit(`${review.dir}/commits.json`, ([{ commit }]) => (commit.message = texts.join("\n")));
      world.edit(`${review.dir}/files.json`, ([file]) =>
        Object.assign(file, { filename: all, patch: `@@ -0,0 +1,6 @@ ${all}\n+${texts.join("\n+")}` }),
      );

      // The policy is switched off, so that the escaping alone is put to the test.
      const { page, go, problems, issues } = await open(world, form, {
        bypassCSP: true,
        viewport: { width: 360, height: 800 },
      });
      const item = world.pathOf(review);
      for (const [path, query] of [
        [""],
        [issues.replace("issues", "pulls")],
        ["search", "?q=quokka"],
        [item],
        [`${item}-files`],
      ]) {
        await go(path, query);
        if (query) await page.locator("p.snippet").waitFor();
        if (path) expect(await page.locator("main").textContent()).toContain("<script>");
        const active =
          "body :is(script:not([src$='assets/search.js']), style, iframe, img, svg, video, base, meta, [style], [onerror], [onmouseover], [autofocus], [href^='java' i], [href^='data'])";
        expect(await page.locator(`${active}, form[action^='http']`).count(), path).toBe(0);
        expect(await page.title()).not.toBe("ran");
        expect(await page.evaluate("document.documentElement.scrollWidth"), path).toBe(360);
      }
      expect([...problems, ...requests]).toEqual([]);
    },
  );
});
