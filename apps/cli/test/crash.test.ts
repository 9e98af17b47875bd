import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { setUp } from "./forges.js";

/** Resolves when the forge gets its nth request from now. That one and all later ones hang. */
function hangAt(server, nth) {
  server.inject({ after: nth - 1, network: "hang", times: Infinity });
  let seen = 0;
  return new Promise((resolve) => (server.beforeRequest = () => ++seen === nth && resolve()));
}

it.each(["github", "gitlab"])(
  "%s exits 4 while another run lives, and 3 on Ctrl-C, after which a run goes on",
  async (way) => {
    const { server, startSync, sync, status } = await setUp(way, { issues: 20 });
    const hung = hangAt(server, 15);
    const first = startSync();
    await hung;
    expect(await sync()).toMatchObject({ code: 4, stderr: expect.stringContaining(String(first.child.pid)) });
    first.child.kill("SIGINT");
    expect([(await first.done).code, (await status("--deep")).code]).toEqual([3, 3]);
    server.clearFaults();
    expect([(await sync()).code, (await status("--deep")).code]).toEqual([0, 0]);
  },
);

it("finishes by itself after kill -9", async () => {
  const { server, project, startSync, sync, status, read } = await setUp("github", {
    issues: 30,
    reviews: 5,
  });
  const first = startSync();
  let seen = 0;
  server.beforeRequest = () => ++seen === 35 && first.child.kill("SIGKILL");
  expect((await first.done).signal).toBe("SIGKILL");
  expect((await status("--deep")).code).toBe(3);
  server.log.clear();
  expect([(await sync()).code, (await status("--deep")).code]).toEqual([0, 0]);
  expect(server.log.matching("timeline").length).toBeLessThan(30);
  for (const { dir, number } of project.openItems("issue")) {
    expect(read(`${dir}/events.json`)).toEqual(project.expectedBundle("issue", number)["events.json"]);
  }
});

it("keeps the good file when the new one does not fit", async () => {
  const { project, sync, status, dir, read } = await setUp();
  await sync();
  const [issue] = project.openItems("issue");
  const path = join(dir, issue.dir, "comments.json");
  const good = readFileSync(path, "utf8");
  project.comment(issue, "x".repeat(600_000));
  // The limit on a file's size gives the same short write as a full disk.
  const full = await sync([], { prefix: ["sh", "-c", 'trap "" XFSZ; ulimit -f 500; exec "$@"', "sh"] });
  expect(full).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/file too large.*Nothing mirrored was lost/s),
  });
  expect(readFileSync(path, "utf8")).toBe(good);
  expect(JSON.parse((await status("--deep", "--json")).stdout)).toMatchObject({
    state: "failed",
    problems: [],
  });
  expect((await sync()).code).toBe(0);
  expect(read(`${issue.dir}/comments.json`).at(-1).body).toHaveLength(600_000);
});
