import { MINUTE } from "@x/test-forge";
import { expect, it } from "vitest";
import { before, setUp } from "./world.js";

const LATER_PAGE = /\/issues\?.*(after=|[?&]page=(?!1\b))/;

export function races(adapter) {
  it.each([
    ["close", (project, item) => project.close(item)],
    ["change", (project, item) => project.comment(item, "Meanwhile")],
    ["are deleted", (project, item) => project.delete(item)],
  ])("misses no item when others %s between two pages", async (_name, change) => {
    const { sync, project, server, clock, read, expectIndex } = await setUp(
      adapter,
      {},
      adapter.offsetPaging,
    );
    const items = Array.from({ length: 130 }, () => (clock.advance(1000), project.openIssue()));
    const moved = [...items.slice(-12), ...items.slice(0, 3)];
    const hook = before(server, LATER_PAGE, () => moved.forEach((item) => change(project, item)));
    await sync();
    expect(hook.happened()).toBe(true);
    const untouched = items.filter((item) => !moved.includes(item)).map(({ number }) => number);
    expect(read("index.json").map(({ number }) => number)).toEqual(expect.arrayContaining(untouched));
    await sync();
    expectIndex();
  });

  it("misses none of hundreds of changes that share one timestamp", async () => {
    const { sync, project, expectIndex, read } = await setUp(adapter, {}, adapter.offsetPaging);
    await sync();
    for (let n = 0; n < 210; n++) project.openIssue();
    await sync();
    expectIndex();
    expect(read("changed-items.json")).toHaveLength(210);
  });

  it("catches up with an item that changed between its row and its details", async () => {
    const { sync, project, server, clock, requestsFor, expectMirrored } = await setUp(adapter);
    const [review] = project.openItems("review");
    before(server, requestsFor(review), () => (clock.advance(MINUTE), project.push(review)), 2);
    await sync();
    await sync();
    expectMirrored();
  });

  it("goes on when an item is deleted between its row and its details", async () => {
    const { sync, project, server, requestsFor, expectMirrored } = await setUp(adapter);
    const [issue] = project.openItems("issue");
    before(server, requestsFor(issue), () => project.delete(issue));
    await sync();
    expectMirrored();
  });

  it("publishes the index before it asks for details", async () => {
    const { sync, server, read } = await setUp(adapter);
    let rows;
    before(server, /\/(issues|pulls|merge_requests)\/\d/, () => void (rows = read("index.json")));
    await sync();
    expect(rows.map(({ details }) => details)).toEqual(Array(5).fill("missing"));
  });

  it("fetches the most recently active items first", async () => {
    const { sync, project, server, clock } = await setUp(adapter, { issues: 8 });
    const active = project.openItems().filter((_item, at) => at % 3 === 0);
    for (const item of active) {
      clock.advance(2 * MINUTE);
      project.comment(item, "Recent");
    }
    await sync({ concurrency: 1 });
    const order = server.log.requests.flatMap(({ path }) => Number(/\/issues\/(\d+)/.exec(path)?.[1]) || []);
    expect([...new Set(order)].slice(0, 3)).toEqual(active.map(({ number }) => number).reverse());
  });
}
