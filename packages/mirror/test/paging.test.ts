import fc from "fast-check";
import { expect, it } from "vitest";
import { collectPages, inPagesThatFit, pagesAhead, readOffsetPage } from "../src/index.js";

/** Walks a list that is sorted newest first, calling `meanwhile` between requests. */
async function walk(list, meanwhile = () => undefined, heaviest = 100) {
  const seen = new Set();
  let position;
  let requests = 0;
  do {
    const { result, next } = await readOffsetPage(position, async ({ page, perPage }) => {
      if (requests++ > 0) meanwhile();
      if (perPage > heaviest) throw Object.assign(new Error("Too heavy"), { status: 504 });
      return {
        sortKeys: list.slice((page - 1) * perPage, page * perPage),
        more: list.length > page * perPage,
      };
    });
    result.sortKeys.forEach(({ id }) => seen.add(id));
    position = next;
  } while (position);
  return { seen, requests };
}

const rows = (length, tie) => Array.from({ length }, (_, id) => ({ id, time: -Math.floor(id / tie) }));

it("skips no row that stays, however others leave or move to the top", async () => {
  const upheavals = fc.array(fc.record({ at: fc.nat(), count: fc.nat(160), returns: fc.boolean() }), {
    maxLength: 8,
  });
  await fc.assert(
    fc.asyncProperty(fc.nat(700), fc.constantFrom(1, 7, 300), upheavals, async (length, tie, changes) => {
      const list = rows(length, tie);
      const stayed = new Set(list.map(({ id }) => id));
      let now = 0;
      const { seen } = await walk(list, () => {
        const { at = 0, count = 0, returns } = changes[now++] ?? {};
        const moved = list.splice(at % (list.length + 1), count);
        moved.forEach(({ id }) => stayed.delete(id));
        if (returns) list.unshift(...moved.map(({ id }) => ({ id, time: now })));
      });
      expect([...stayed].filter((id) => !seen.has(id))).toEqual([]);
    }),
    { seed: 11, numRuns: 500 },
  );
});

it.each([1, 2, 3, 4, 5, 6, 7])("skips no row on a server that cuts its pages to %i", async (cap) => {
  for (const deleteAt of [Infinity, 2, 3, 4, 5, 6, 7, 8]) {
    const list = rows(450, 1);
    const seen = new Set();
    let [position, requests] = [undefined, 0];
    const read = async ({ page, perPage }) => {
      if (++requests === deleteAt) list.shift();
      const size = Math.min(perPage, cap);
      return { sortKeys: list.slice((page - 1) * size, page * size), more: list.length > page * size };
    };
    do {
      const { result, next } = await readOffsetPage(position, read, cap);
      result.sortKeys.forEach(({ id }) => seen.add(id));
      position = next;
    } while (position);
    expect(list.filter(({ id }) => !seen.has(id))).toEqual([]);
  }
});

it("pays little for the overlap", async () => {
  expect((await walk(rows(5000, 1))).requests).toBeLessThanOrEqual(60);
});

it.each([
  [20, 700, 50],
  [9, 700, 300],
])("goes on in pages of at most %i rows, without failing at each", async (heaviest, length, most) => {
  const { seen, requests } = await walk(rows(length, 1), undefined, heaviest);
  expect(seen.size).toBe(length);
  expect(requests).toBeLessThanOrEqual(most);
});

it("gives up when the smallest page fails too, and asks for none after a refusal", async () => {
  for (const [error, expected] of [
    [{ code: "ERR_TIMEOUT" }, [100, 20, 5]],
    [{ status: 403 }, [100]],
  ]) {
    const sizes = [];
    const read = (size) => (sizes.push(size), Promise.reject(Object.assign(new Error("No"), error)));
    await expect(inPagesThatFit(read)).rejects.toMatchObject(error);
    expect(sizes).toEqual(expected);
  }
});

it("ends a guessed chain at a server that gives the same page for every number", async () => {
  const read = async (page = "1") => ({ rows: [{ id: 1 }], next: String(+page + 1), isGuess: true });
  expect(await collectPages("rows", read)).toEqual([{ id: 1 }]);
});

it("collects past empty pages", async () => {
  const pages = [[{ id: 1 }], [], [], [{ id: 2 }]];
  const read = async (page = "0") => ({ rows: pages[page], next: pages[+page + 1] && String(+page + 1) });
  expect(await collectPages("rows", read)).toEqual([{ id: 1 }, { id: 2 }]);
});

it.each([
  [/in a loop/, 2, (page) => ({ rows: [{ id: page }], next: "same" })],
  [/in a loop/, 102, (page) => ({ rows: [{ id: 1 }], next: String(page) })],
  [/limit of 2000 pages/, 2000, (page) => ({ rows: [{ id: page }], next: String(page) })],
])("refuses an endless chain with %s after %i pages", async (message, pages, answer) => {
  let count = 0;
  await expect(collectPages("rows", async () => answer(++count))).rejects.toThrow(message);
  expect(count).toBe(pages);
});

it("reads ahead side by side, in order, and takes only the pages that next leads to", async () => {
  const asked = [];
  let [running, peak] = [0, 0];
  const rows = await collectPages("rows", async (cursor = "1") => {
    const page = Number(cursor);
    asked.push(page);
    peak = Math.max(peak, ++running);
    for (let turn = 30; turn > page; turn--) await null;
    running--;
    if (page > 20) throw new Error("The list has shrunk.");
    return {
      rows: [page],
      next: page < 20 ? String(page + 1) : undefined,
      ahead: pagesAhead(page + 1, 22).map(String),
    };
  });
  expect(rows).toEqual(Array.from({ length: 20 }, (_, at) => at + 1));
  expect([asked.length, peak, running]).toEqual([22, 8, 0]);
});
