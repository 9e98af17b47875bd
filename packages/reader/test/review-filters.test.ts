import { diff, foundMarkdown, list, listTable, show } from "@x/briefing";
import { expect, it } from "vitest";
import { FORGES, setUp } from "./setup.js";

it.each(FORGES)(
  "filters the reviews of %s by where they stand, and shows that in their rows",
  async (provider) => {
    const { project, sync, open, storage, start } = await setUp(provider);
    const [failing, conflicting, pending] = [1, 2, 3].map((files) => project.openReview({ files }));
    for (const ref of [failing, conflicting, pending]) project.startChecks(ref);
    project.finishChecks(failing, "failure");
    project.finishChecks(conflicting, "success");
    project.setMergeable(conflicting, false);
    project.approve(failing);
    project.lock(pending);
    await sync();
    const found = (search) => list([open()], { ...storage, search });
    const { path } = diff(open(), "!3").files[2];
    const expected = [
      ["status:failure", [1]],
      ["status:success", [2]],
      ["status:pending", [3]],
      ["is:conflicting", [2]],
      ["is:locked", [3]],
      [`path:${path} -status:success -status:failure`, [3]],
      [`base:${show(open(), "!1").review.base_branch}`, [3, 2, 1]],
    ];
    expect(expected.map(([query]) => [query, found(query).items.map(({ number }) => number)])).toEqual(
      expected,
    );

    const page = await (await start()).page("list");
    for (const text of [listTable(found("").items, { width: 80 }), foundMarkdown(found("")), page])
      expect(text).toMatch(/checks pending.*checks pass.*conflicts.*checks fail.*approved/s);
  },
);
