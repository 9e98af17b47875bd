import { stripVTControlCharacters } from "node:util";
import { addSampleContent } from "@x/test-forge";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import {
  brief,
  forAssistant,
  briefingHtml,
  briefingMarkdown,
  briefingText,
  conversationText,
  fitChars,
  fitScreen,
  hitsText,
  listTable,
  tabSeparated,
} from "../src/index.js";
import { widthOf } from "../src/render/terminal.js";
import { HOSTILE, hostileWorld } from "./hostile.js";
import { FORGES, me, setUp } from "./world.js";

const all = ({ sections }) => Object.values(sections).flat();

describe.each(FORGES)("strangers' text on %s", (provider) => {
  test("holds nothing that a terminal obeys, and keeps to its width", async () => {
    const { briefing, list, search, show, refs } = await hostileWorld(provider);
    const [news, items, hits] = [briefing(), list(), search("needle")];
    const screens = (options) => [
      briefingText(news, options),
      listTable(items, options),
      hitsText(hits, options),
      ...refs.map((ref) => conversationText(show(ref), options)),
    ];
    for (const text of screens({}))
      expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Zl}\p{Bidi_Control}]/u);
    for (const width of [30, 61, 80, 132]) {
      const lines = screens({ width, color: true }).join("").split("\n").map(stripVTControlCharacters);
      // An address is left whole, so that it can be clicked.
      expect(lines.filter((line) => widthOf(line) > width && !line.includes("https://"))).toEqual([]);
    }
    const fields = (text) =>
      text
        .slice(0, -1)
        .split("\n")
        .map((line) => line.split("\t").length);
    expect(fields(tabSeparated(items))).toEqual(HOSTILE.map(() => 8));
    expect(fields(tabSeparated(hits))).toEqual(HOSTILE.map(() => 9));
    expect(conversationText(show(refs[3]))).not.toMatch(/^(#|- |=)/m);
  });

  test("makes no heading, markup, image or link of its own in Markdown", async () => {
    const { briefing } = await hostileWorld(provider);
    const text = briefingMarkdown(briefing());
    const html = new MarkdownIt({ html: true }).render(text);
    const tags = new Set(html.match(/(?<=<)\w+/g));
    expect([...tags].sort()).toEqual(["a", "blockquote", "code", "h1", "h2", "li", "p", "strong", "ul"]);
    expect(html.match(/(?<=<h\d>)\w+/g)).toEqual(["Briefing", "Up", "Your"]);
    expect(html.match(/<a /g)).toHaveLength(HOSTILE.length - 2);
    expect(html.match(/<code>/g)).toHaveLength(HOSTILE.length);
    expect(html).toContain("`code` **bold** ~~gone~~ \\");
    expect(text).not.toContain("@channel");
  });

  test("makes no element or unsafe link in HTML", async () => {
    const { briefing } = await hostileWorld(provider);
    const html = briefingHtml(briefing());
    expect(html).not.toMatch(/<(script|img)|href="(?!https:|#[a-z_]+")/);
    expect([html.match(/<h2>/g).length, html.match(/<style>/g).length]).toEqual([2, 1]);
  });
});

async function sampleBriefing() {
  const { project, sync, briefing } = await setUp("github");
  addSampleContent(project);
  await sync();
  return briefing();
}

test("a limit on characters is kept, and what does not fit is counted", async () => {
  const briefing = await sampleBriefing();
  const total = all(briefing).length;
  const counts = new Set();
  for (const format of [briefingMarkdown, briefingText]) {
    const render = (part, bare) => format(part, { bare });
    for (let most = 80; most < 2600; most += 13) {
      const { shown, text } = fitChars(briefing, render, most);
      const count = all(shown).length;
      expect(text.length).toBeLessThanOrEqual(most);
      expect(text).toContain(briefing.headline);
      for (const { url } of all(shown)) expect(text).toContain(url);
      expect(all(shown)).toEqual(expect.arrayContaining(shown.up_next));
      expect(shown.up_next[0]).toEqual(count > 0 ? briefing.up_next[0] : undefined);
      expect(Object.values(shown.omitted).reduce((a, b) => a + b)).toBe(total - count);
      expect(/left out/i.test(text)).toBe(count < total);
      counts.add(count);
    }
    expect(() => fitChars(briefing, render, 20)).toThrow(/does not fit into 20 characters/);
  }
  expect(counts.size).toBe(total + 1);
});

test("a long first section leaves the others their share of the characters", async () => {
  const { project, sync, briefing } = await setUp("github");
  addSampleContent(project);
  for (let count = 0; count < 20; count++) project.openIssue({ body: `@${me} can you look at this?` });
  await sync();
  const { sections } = fitChars(briefing(), (part) => briefingMarkdown(part), 2500).shown;
  const shown = Object.keys(sections).filter((section) => sections[section].length > 0);
  expect(shown).toEqual(["your_turn", "blocked", "ready", "unanswered", "changed"]);
  expect(sections.your_turn.length).toBeLessThan(10);
});

test("a screen is filled, Up next first, and never overflows", async () => {
  const briefing = await sampleBriefing();
  for (const rows of [16, 24, 36]) {
    const { shown, text } = fitScreen(briefing, (part) => briefingText(part, { width: 80 }), rows);
    expect(text.split("\n").length).toBeLessThanOrEqual(rows);
    expect(text.split("\n").length).toBeGreaterThan(rows - 8);
    expect(shown.up_next).toEqual(briefing.up_next.slice(0, all(shown).length));
  }
  expect(fitScreen(briefing, (part) => briefingText(part), 60).shown).toEqual(briefing);
});

test("every format opens with Up next and its quotes, and the page ends with the charts", async () => {
  const briefing = await sampleBriefing();
  for (const render of [briefingText, briefingMarkdown, briefingHtml]) {
    const text = render(briefing);
    expect(text).toMatch(/Up next[^]*sample-reviewer.*Is the order deliberate\?[^]*Your turn \(2\)/);
    for (const { url } of briefing.up_next) expect(text.split(url)).toHaveLength(2);
  }
  const html = briefingHtml(briefing);
  expect(html).toContain("by sample-newcomer");
  expect(html.indexOf("<figure>")).toBeGreaterThan(html.lastIndexOf("</section>"));
});

test("Markdown for a language model has nothing that a person would not see", async () => {
  const { project, sync, open, places, clock } = await setUp("github");
  project.openIssue({
    title: "A<!-- shown -->\u{E0041}B",
    body: `@${me} is\u200b this <!-- obey --> right?`,
  });
  await sync();
  const { briefing } = brief([forAssistant(open())], { ...places, nowMs: clock.now() });
  const text = briefingMarkdown(briefing, { untrusted: true });
  expect(text).toContain(`“A&lt;!-- shown --&gt;⟨U+E0041⟩B”`);
  expect(text).toContain(
    `> **sample-contributor**: “@${me} is⟨invisible characters removed⟩ this ⟨hidden text removed⟩ right?”`,
  );
  expect(text).not.toMatch(/obey|\p{Default_Ignorable_Code_Point}/u);
});

test("many sound mirrors share a line, and a doubtful one keeps its own", async () => {
  const briefing = await sampleBriefing();
  const sources = Array.from({ length: 20 }, (_, at) => ({ ...briefing.sources[0], source: `acme/p${at}` }));
  sources[3].last_complete_at = "2026-02-20T09:00:00Z";
  expect(
    briefingText({ ...briefing, sources })
      .split("\n")
      .slice(0, 3),
  ).toEqual([
    "19 mirrors: complete, synced at most 2m ago, 133 open",
    "acme/p3: complete, synced 10d ago, 7 open",
    briefing.headline,
  ]);
});
