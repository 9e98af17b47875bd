// Under random syncs, page loads, clicks and terminal commands, no comment becomes read that was never offered.
// SEEDS=20 runs that many days on each forge.
import {
  brief,
  briefingText,
  conversationText,
  fitChars,
  fitConversation,
  listSnoozed,
  markRead,
  readItem,
  snooze,
  withNews,
} from "@x/briefing";
import { DAY, people, pick, seededRng } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { elements, textOf, withClass } from "./dom.js";
import { buttonsOf, FORGES, setUp } from "./setup.js";

const STEPS = 90;
const AUTHORS = [people.reviewer, people.contributor, people.newcomer];
const TEXTS = ["WORD is wrong.", `@${people.maintainer} is WORD right?`, "A few things:\n\n- WORD\n- more"];

async function randomDay(provider, seed) {
  const { project, sync, start, open, storage, clock, tick, pathOf } = await setUp(provider);
  const rng = seededRng(seed);
  const options = () => ({ ...storage, nowMs: clock.now() });
  const nameOf = (ref) => `${ref.kind === "review" ? "!" : "#"}${ref.number}`;
  const refs = Array.from({ length: 8 }, (_, at) => {
    const item = { title: `Item-${at}-`, by: at % 3 === 0 ? people.maintainer : people.newcomer };
    return { ...(at % 2 ? project.openIssue(item) : project.openReview(item)), title: item.title };
  });
  await sync();
  const reader = await start();

  const comments = [];
  const mirrored = () => comments.filter(({ isMirrored }) => isMirrored);
  /** The comments that some view has told of, and that view was then marked as read. */
  const offered = new Set();
  /** Those of them that no Undo can have taken back. */
  const surelyRead = new Set();
  const acknowledge = (told) => told.forEach((each) => [offered, surelyRead].forEach((set) => set.add(each)));
  /** A row tells of a comment by quoting it, or by naming its author among those who have written. */
  const toldBy = (rows) =>
    mirrored().filter(({ ref, by }) => rows.some((row) => row.includes(ref.title) && row.includes(by)));
  const shownIn = (text) => mirrored().filter(({ word }) => text.includes(word));

  /** Every page stays open in a tab, and its buttons can be pressed at any later time. */
  const tabs = [];
  function keep(html) {
    const rows = elements(html, "li").map((row) =>
      [...withClass(row, "title"), ...withClass(row, "news")].map(textOf).join(),
    );
    const told = [...toldBy(rows), ...shownIn(withClass(html, "comment").map(textOf).join())];
    const snoozed = withClass(html, "snoozed").map(textOf).join();
    for (const button of buttonsOf(html)) {
      const isOwn = ({ ref }) =>
        button.fields.item ? isItem(ref, button.fields.item) : !snoozed.includes(ref.title);
      tabs.push({ ...button, told: button.action.endsWith("/read") ? told.filter(isOwn) : [] });
    }
  }
  const isItem = (ref, reference) => readItem(open(), nameOf(ref), options()).item.reference === reference;

  const steps = {
    write() {
      const [ref, by, word] = [pick(rng, refs), pick(rng, AUTHORS), `word${comments.length}x`];
      const body = pick(rng, TEXTS).replace("WORD", word);
      const ways = [
        () => project.comment(ref, body, { by }),
        () => project.reviewComment(ref, body, { by }),
        () => project.review(ref, "commented", { by, body }),
      ];
      pick(rng, ref.kind === "review" ? ways : ways.slice(0, 1))();
      comments.push({ ref, by, word });
    },
    answer: () => project.comment(pick(rng, refs), "Mine.", { by: people.maintainer }),
    closeOrReopen() {
      const ref = pick(rng, refs);
      if (project.items().find(({ dir }) => dir === ref.dir).state === "open") project.close(ref);
      else project.reopen(ref);
    },
    wait: () => tick(DAY / 4),
    async sync() {
      await sync();
      for (const comment of comments) comment.isMirrored = true;
    },
    loadHome: async () => keep(await reader.page()),
    loadItem: async () => keep(await reader.page(pathOf(pick(rng, refs)) + pick(rng, ["", "", "-files"]))),
    async press() {
      const text = pick(rng, ["Mark all as read", "Mark as read", "Dismiss", "Snooze", "Wake", "Undo"]);
      const fitting = tabs.filter((button) => button.text === text);
      if (fitting.length === 0) return;
      const { action, fields, told } = pick(rng, fitting);
      const response = await reader.post(action, fields);
      expect(response.status).toBe(200);
      if (text === "Undo") surelyRead.clear();
      acknowledge(told);
      keep(await response.text());
    },
    briefInTerminal() {
      const sinceMs = rng() < 0.3 ? clock.now() - DAY : undefined;
      const whole = brief([open()], { ...options(), sinceMs, limit: pick(rng, [1, 10]) });
      const { shown, text } = fitChars(whole.briefing, briefingText, pick(rng, [900, 9000]));
      whole.acknowledge(shown);
      acknowledge(toldBy(text.split(/\n(?= {2}\S)/)));
    },
    showInTerminal() {
      const read = readItem(open(), nameOf(pick(rng, refs)), {
        ...options(),
        onlyNew: pick(rng, [true, false]),
      });
      const parts = new Map();
      const render = (part) => (parts.set(conversationText(part), part), conversationText(part));
      const text = fitConversation(read.item, render, pick(rng, [900, Infinity]));
      if (read.unshown(parts.get(text)) > 0) return;
      markRead(open(), read.offer(), storage);
      acknowledge(shownIn(text));
    },
    snoozeInTerminal: () =>
      snooze(open(), nameOf(pick(rng, refs)), {
        ...options(),
        untilMs: rng() < 0.5 ? clock.now() + DAY : undefined,
      }),
  };
  const choices = [...Object.keys(steps), ..."write write write write sync press press press".split(" ")];

  function check(history) {
    const unread = refs.flatMap((ref) =>
      readItem(open(), nameOf(ref), options()).item.conversation.filter((step) => step.new),
    );
    const isNew = ({ word }) => unread.some(({ body }) => body.includes(word));
    const rows = [
      ...Object.values(brief([open()], options()).briefing.sections).flat(),
      ...withNews([open()], listSnoozed([open()], options()), options()),
    ];
    const isTold = ({ ref, by }) =>
      rows.some(({ title, news }) => title === ref.title && news.some(({ author }) => author === by));
    const missed = mirrored().filter((each) => !offered.has(each) && !(isNew(each) && isTold(each)));
    expect({ missed, newAgain: [...surelyRead].filter(isNew) }, history).toEqual({
      missed: [],
      newAgain: [],
    });
  }

  const history = [];
  for (let at = 0; at < STEPS; at++, tick()) {
    history.push(pick(rng, choices));
    await steps[history.at(-1)]();
    if (/sync|press|Terminal/.test(history.at(-1))) check(history.join(" "));
  }
  return { read: offered.size, unread: mirrored().length - offered.size };
}

describe.each(FORGES)("on %s", (provider) => {
  it.each(Array.from({ length: Number(process.env.SEEDS ?? 1) }, (_, at) => at + 1))(
    "every comment stays new, and is told, until it was offered and marked as read (seed %i)",
    async (seed) => {
      const { read } = await randomDay(provider, seed * 10 + FORGES.indexOf(provider));
      expect(read).toBeGreaterThan(0);
    },
  );
});
