import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { seededRng } from "@x/test-forge";
import { git, setEnv } from "@x/test-kit";
import { expect, it } from "vitest";
import {
  checkRepository,
  formerTips,
  keepCommits,
  scanLfs,
  updateRepository,
  usesLfs,
} from "../src/index.js";
import { liveRefs, reachable, refsOf, setUp } from "./world.js";

it("makes a bare repository that git can clone, with branches, tags and reviews' heads but no other refs", async () => {
  const { root, origin, dir, first, update } = setUp();
  const fork = origin.setRef("refs/pull/4/head", origin.commit(first, { "b.txt": "fork\n" }));
  for (const name of [
    "refs/tags/v1",
    "refs/pull/4/merge",
    "refs/forge-sync/former/x",
    `refs/replace/${fork}`,
  ])
    origin.setRef(name, first);
  await update();
  expect(refsOf(dir)).toBe(
    [`refs/heads/main ${first}`, `refs/pull/4/head ${fork}`, `refs/tags/v1 ${first}`].join("\n"),
  );
  git(root, "clone", dir, "clone");
  expect(readFileSync(join(root, "clone/a.txt"), "utf8")).toBe("one\n");
  expect(await update()).toMatchObject({ exists: true, changed: false });
});

it("records what a former tip was and when it went, but not a mere advance", async () => {
  const { origin, dir, first, update } = setUp();
  origin.setRef("refs/tags/v1", first);
  const topic = origin.setRef("refs/heads/töpic", origin.commit(first, { b: "b" }));
  await update();
  origin.setRef("refs/tags/v1", origin.add("main", { c: "c" }));
  origin.deleteRef("refs/heads/töpic");
  await update({ nowMs: Date.parse("2026-03-02T09:00:00Z") });
  const tips = formerTips(dir).map(({ ref, hash, at }) => [ref, hash, at]);
  expect(tips.sort()).toEqual([
    ["refs/heads/töpic", topic, "2026-03-02T09:00:00Z"],
    ["refs/tags/v1", first, "2026-03-02T09:00:00Z"],
  ]);
  expect(formerTips(dir, "refs/tags/v1")).toHaveLength(1);
});

/** Changes one ref in any way that a forge allows. `t` and `t/x` cannot exist together. */
function randomChange(origin, first, rng) {
  const pick = (values) => values[Math.floor(rng() * values.length)];
  const name = pick(["heads/main", "heads/t", "heads/t/x", "heads/u", "tags/v1", "pull/1/head"]);
  const tip = origin.git(["for-each-ref", "--format=%(objectname)", `refs/${name}`]) || first;
  for (const old of origin.git(["for-each-ref", "--format=%(refname)", "refs/heads/t"]).split("\n"))
    if (old && name.startsWith("heads/t")) origin.deleteRef(old);
  if (name !== "heads/main" && rng() < 0.25) origin.deleteRef(`refs/${name}`);
  else origin.setRef(`refs/${name}`, origin.commit(pick([tip, first]), { file: `${rng()}` }));
}

it.each([1, 2, 3])(
  "equals the remote and has every commit that it ever had, also after git gc, history %i",
  async (history) => {
    const { origin, dir, first, update } = setUp();
    const [rng, seen] = [seededRng(history), new Set()];
    for (let round = 0; round < 8; round++) {
      for (let left = 3; left > 0; left--) randomChange(origin, first, rng);
      await update();
      expect(liveRefs(dir)).toBe(liveRefs(origin.dir));
      for (const hash of reachable(origin.dir)) seen.add(hash);
    }
    git(dir, "gc", "--prune=now");
    expect(reachable(dir).sort()).toEqual([...seen].sort());
  },
);

/** Runs an update in a process of its own, which is killed when it starts its nth git. A lock is left, as git's would be. */
async function killedUpdate({ root, dir, remote }, nth) {
  const bin = join(root, "bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "count"), "");
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const leaveLock = `[ -f ${dir}/forge-sync-writing ] && touch ${dir}/packed-refs.lock ${dir}/refs/heads/main.lock`;
  const script = `echo >> ${bin}/count; [ $(wc -l < ${bin}/count) -ge ${nth} ] && { ${leaveLock}; kill -9 $PPID; exit 1; }; exec ${real} "$@"`;
  writeFileSync(join(bin, "git"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const program = `import { updateRepository } from "@x/code"; await updateRepository(...${JSON.stringify([dir, remote, { reviewRefs: "refs/pull/*/head" }])})`;
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const child = spawn(process.execPath, ["--input-type=module", "-e", program], {
    cwd: import.meta.dirname,
    env,
    stdio: "inherit",
  });
  const [code, signal] = await once(child, "exit");
  expect(signal ?? code).toBeOneOf(["SIGKILL", 0]);
  return signal !== null;
}

it.each(["a first copy", "an update"])(
  "loses nothing if %s is killed at any step, and goes on unaided",
  async (what) => {
    let nth = 0;
    for (let wasKilled = true; wasKilled;) {
      const world = setUp();
      const { origin, dir, first, update } = world;
      origin.setRef("refs/heads/t", origin.commit(first, { b: "b" }));
      origin.add("main", { c: "c" });
      const held = what === "an update" ? (await update()) && reachable(dir) : [];
      origin.deleteRef("refs/heads/t");
      origin.setRef("refs/heads/main", origin.setRef("refs/heads/t/x", origin.commit(first, { d: "d" })));
      wasKilled = await killedUpdate(world, ++nth);
      if (existsSync(dir)) expect(reachable(dir)).toEqual(expect.arrayContaining(held));
      await update();
      expect([liveRefs(dir), await checkRepository(dir)]).toEqual([liveRefs(origin.dir), []]);
      expect(formerTips(dir)).toHaveLength(held.length > 0 ? 2 : 0);
    }
    expect(nth).toBeGreaterThan(4);
  },
);

it("follows a new default branch", async () => {
  const { origin, dir, first, update } = setUp();
  await update();
  origin.setRef("refs/heads/trunk", first);
  origin.git(["symbolic-ref", "HEAD", "refs/heads/trunk"]);
  await update();
  expect(git(dir, "symbolic-ref", "HEAD")).toBe("refs/heads/trunk");
});

it("keeps its refs if the remote turns empty or goes, and makes nothing of an empty one", async () => {
  const { root, origin, dir, remote, update } = setUp();
  await update();
  const before = refsOf(dir);
  origin.deleteRef("refs/heads/main");
  await expect(update()).rejects.toMatchObject({ code: "ERR_REMOTE" });
  await expect(updateRepository(dir, { url: join(root, "none") })).rejects.toMatchObject({
    code: "ERR_NO_REPOSITORY",
  });
  expect(refsOf(dir)).toBe(before);
  expect(await updateRepository(join(root, "other.git"), remote)).toMatchObject({ exists: false });
  expect(readdirSync(root).sort()).toEqual(["copy.git", "origin.git"]);
});

it.each(["ssh://host/a.git", "ext::sh -c true", "https://me:secret@127.0.0.1/a.git", "--upload-pack=true"])(
  "refuses the address %s",
  async (url) => {
    await expect(updateRepository(setUp().dir, { url })).rejects.toMatchObject({ code: "ERR_BAD_ARGUMENT" });
  },
);

it("heeds neither a rewriting rule nor a hook of the user's configuration", async () => {
  const { root, origin, dir, update } = setUp();
  writeFileSync(join(root, "reference-transaction"), `#!/bin/sh\ntouch ${root}/ran\n`, { mode: 0o755 });
  writeFileSync(
    join(root, "config"),
    `[url "/elsewhere"]\ninsteadOf = ${root}\n[core]\nhooksPath = ${root}\n`,
  );
  setEnv("GIT_CONFIG_GLOBAL", join(root, "config"));
  await update();
  origin.add("main", { b: "b" });
  await update();
  expect([liveRefs(dir), existsSync(join(root, "ran"))]).toEqual([liveRefs(origin.dir), false]);
});

it("makes every file private, also those of later updates", async () => {
  const { origin, dir, update } = setUp();
  await update();
  origin.add("a/new/branch", { b: "b" });
  await update();
  const open = readdirSync(dir, { recursive: true }).filter((name) => statSync(join(dir, name)).mode & 0o077);
  expect(open).toEqual([]);
});

it("keeps commits by their hashes, and names those that the remote has thrown away", async () => {
  const { origin, dir, remote, first, update } = setUp();
  const gone = origin.commit(first, { b: "gone" });
  origin.prune();
  await update();
  const [loose, head] = [origin.commit(first, { b: "loose" }), origin.commit(first, { b: "head" })];
  const refs = new Map([["refs/pull/7/head", head]]);
  expect(await keepCommits(dir, remote, [gone, loose, first, "--all"], { refs })).toEqual([gone]);
  expect(refsOf(dir, "refs/forge-sync", "refs/pull")).toBe(
    `refs/forge-sync/commits/${loose} ${loose}\nrefs/pull/7/head ${head}`,
  );
});

it("finds a damaged pack, and repairs it with the tips that only the copy had", async () => {
  const { origin, dir, first, update } = setUp();
  await update();
  const [pack] = readdirSync(join(dir, "objects/pack"))
    .filter((name) => name.endsWith(".pack"))
    .map((name) => join(dir, "objects/pack", name));
  const lone = origin.add("lone", { b: "It shares nothing with main." });
  await update();
  origin.deleteRef("refs/heads/lone");
  origin.prune();
  await update();
  chmodSync(pack, 0o600);
  writeFileSync(pack, readFileSync(pack).fill(0, 20, 60));
  expect(await checkRepository(dir)).not.toEqual([]);
  const { damagedCopy } = await update({ repair: true });
  expect([await checkRepository(dir), existsSync(damagedCopy)]).toEqual([[], true]);
  expect(reachable(dir).sort()).toEqual([first, lone].sort());
});

it("finds the LFS files of the whole history, but not a pointer that a text quotes", async () => {
  const { origin, dir, update } = setUp();
  await update();
  expect(await usesLfs(dir)).toBe(false);
  origin.add("main", {
    ".gitattributes": "*.bin filter=lfs\n",
    "a.bin": origin.lfsPointer("first"),
    "notes.md": `Such as:\n${origin.lfsPointer("quoted")}`,
  });
  await update();
  const earlier = await scanLfs(dir);
  origin.add("main", { "a.bin": origin.lfsPointer("the second") });
  await update();
  expect([await usesLfs(dir), Object.values((await scanLfs(dir, earlier)).files)]).toEqual([true, [5, 10]]);
});
