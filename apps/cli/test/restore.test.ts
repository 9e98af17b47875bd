import { seededRng } from "@x/test-forge";
import { setUpMirror, startForge } from "@x/test-mirror";
import { expect, it, vi } from "vitest";
import { run, start } from "./cli.js";

vi.setConfig({ testTimeout: 300_000 });

/** `KILLED_WRITES=1000` makes the test of kills that large. */
const WRITES = Number(process.env.KILLED_WRITES ?? 30);
const KILLS = Math.ceil(WRITES / 25);

/** Servers of one's own, which have no limits for a restore to wait for. */
const OPTIONS = { github: { enterprise: true }, forgejo: { flavour: "gitea" } };

async function setUp(to, comments, { isPrivate = true } = {}) {
  const { project, sync, dir, root } = await setUpMirror("gitlab");
  const items = [1, 2, 3].map(() => project.openIssue({ title: "The cache \x1b[31mgrows" }));
  const words = Array.from({ length: comments }, (_, at) => `word${at}x`);
  for (const [at, word] of words.entries()) project.comment(items[at % items.length], word);
  await sync();
  const server = await startForge(to, OPTIONS[to]);
  const copy = server.addProject("new/home", { private: isPrivate });
  const env = { NODE_EXTRA_CA_CERTS: server.caFile, HOME: root, TOKEN: server.token };
  const args = ["restore", dir, "--to", `${server.origin}/new/home`, "--token-env", "TOKEN"];
  const restore = (...flags) => run([...args, ...flags], { env });
  return { server, copy, words, args, env, restore };
}

it("prints a plan, writes only with --yes, and tells by its exit code whether all is there", async () => {
  const { copy, restore } = await setUp("forgejo", 3);
  expect(await restore()).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/gets 3 issues, 3 comments[^]*may be notified[^]*add --yes/),
  });
  expect(copy.items()).toEqual([]);
  expect(await restore("--check")).toMatchObject({ code: 1 });
  expect(await restore("--yes")).toMatchObject({ code: 0, stdout: expect.stringContaining("all is there") });
  expect(await restore("--check")).toMatchObject({ code: 0 });

  copy.retitle(copy.items()[1], "Another \x1b[2J");
  const { code, stdout } = await restore("--check");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^#2 \(issues\/2\): the title differs/)]);
  expect(stdout).not.toContain("\x1b");
});

it("refuses with exit 2 before it writes", async () => {
  const { server, copy, restore, args, env } = await setUp("forgejo", 0, { isPrivate: false });
  const refusals = [
    [await restore("--yes"), "not known to be public"],
    [await restore("--yes", "--everything"), "is not private"],
    [await run([...args.slice(0, -2), "--yes"], { env }), "--token-env"],
    [await run([...args.with(3, `${server.origin}/new/other`), "--yes"], { env }), "no project"],
  ];
  copy.openIssue();
  refusals.push([await restore("--yes", "--allow-private"), "in use"]);
  for (const [{ code, stderr }, cause] of refusals)
    expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
  expect(server.log.requests.filter(({ method }) => method !== "GET")).toEqual([]);
});

it.for(["forgejo", "gitlab", "github"])(
  "makes each text once on %s, though it is killed again and again",
  { timeout: 120_000 + KILLS * 30_000 },
  async (to) => {
    const { server, copy, words, args, env, restore } = await setUp(to, WRITES);
    const rng = seededRng(3);
    for (let kills = 0; kills < KILLS; kills++) {
      const { child, done } = start([...args, "--yes"], { env });
      let writesLeft = Math.ceil(((1 + rng()) * WRITES) / KILLS / 2.5);
      const kill = () => child.kill("SIGKILL");
      // In turn, the last write lands, the kill comes at any moment, and the last write is lost.
      const [end, network] = [[kill], [() => setTimeout(kill, rng() * 5)], [kill, "hang"]][kills % 3];
      server.inject({ match: ({ method }) => method !== "GET" && --writesLeft === 0 && end(), network });
      expect(await done).toMatchObject({ signal: "SIGKILL" });
    }
    expect(await restore("--yes")).toMatchObject({ code: 0 });
    const texts = copy.items().flatMap((item) => copy.read(copy.get(item)).entries.map(({ body }) => body));
    expect(
      texts
        .join(" ")
        .match(/word\d+x/g)
        .sort(),
    ).toEqual(words.toSorted());
    expect(copy.items()).toHaveLength(3);
  },
);
