import { setUp } from "@x/forge-suite";
import { DAY } from "@x/test-forge";
import { expect, it } from "vitest";
import { adapter } from "./adapter.js";

async function listening() {
  const world = await setUp(adapter);
  const warnings = [];
  const sync = (options) => world.sync({ onWarning: ({ message }) => warnings.push(message), ...options });
  return { ...world, warnings, sync };
}

const isVersioned = ({ headers }) => headers["x-github-api-version"] !== undefined;

it.each([
  [
    { sunset: "Fri, 10 Mar 2028 00:00:00 GMT", deprecation: "Tue, 10 Mar 2026 00:00:00 GMT" },
    "ends on 2028-03-10.",
  ],
  [{ deprecation: "Tue, 10 Mar 2026 00:00:00 GMT" }, "is deprecated from 2026-03-10."],
  [{ deprecation: "@1773100800" }, "is deprecated from 2026-03-10."],
  [{ deprecation: "true" }, "is deprecated."],
])("warns once of %j", async (headers, news) => {
  const { server, sync, warnings } = await listening();
  server.inject({ headers, times: Infinity });
  expect((await sync()).state).toBe("complete");
  expect(warnings).toEqual([expect.stringContaining(news)]);
});

it.each([0, 1, 3, 6, 12])(
  "goes on and calls nothing deleted when the version ends after %i requests",
  async (count) => {
    const { server, project, clock, sync, warnings, expectMirrored } = await listening();
    await sync();
    for (const item of project.openItems()) project.comment(item);
    server.beforeRequest = () => void (server.log.total > count && (server.versionEndsAt ??= clock.now()));
    await sync({ afterMs: 8 * DAY });
    expectMirrored();
    expect(warnings).toEqual([expect.stringContaining("no longer serves version 2022-11-28")]);
  },
);

it("does the same for a server that answers 400 to the version, and asks with it only once", async () => {
  const { server, sync, expectMirrored } = await listening();
  const fault = server.inject({
    match: isVersioned,
    status: 400,
    body: { message: "Unsupported API version" },
    times: Infinity,
  });
  await sync();
  expectMirrored();
  expect(fault.hits).toBe(1);
});

it("keeps the version, and spends no request, when it is an issue that is gone", async () => {
  const { server, project, sync, warnings, meta } = await listening();
  await sync();
  const [issue] = project.openItems("issue");
  project.delete(issue);
  await sync({ reconcile: true });
  expect([meta(issue).gone !== undefined, warnings]).toEqual([true, []]);
  expect(server.log.requests.filter((request) => request.method === "GET" && !isVersioned(request))).toEqual(
    [],
  );
});
