// What a sync saves besides the items: code, wiki, LFS files and the files of releases.
import { existsSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR } from "@x/test-forge";
import { git } from "@x/test-kit";
import { expect, it } from "vitest";
import { setUp } from "./world.js";

const GIT = /\.git\//;

/** Every way in which a request of git's, or a download, can go wrong for a while. */
const FAULTS = [
  ...[401, 403, 404, 429, 500].map((status) => ({ status })),
  { status: 200, body: "<html>Sign in</html>" },
  { network: "reset" },
  { network: "cut" },
];

async function withCode(adapter, options = {}) {
  const world = await setUp(adapter, { issues: 1 });
  const { project, dir, server } = world;
  project.options.private = true;
  const main = project.code.add("main", { "README.md": "Widgets\n" });
  const head = project.code.commit(main, { "cache.js": "limit(10);\n" });
  const pull = project.openReviewOf(head);
  const repository = join(dir, "code.git");
  return {
    ...{ ...world, main, head, pull, repository },
    sync: (more) => world.sync({ code: true, ...options, ...more }),
    gaps: () => world.manifest().gaps ?? {},
    commits: () => git(repository, "rev-list", "--all").split("\n"),
    gitRequests: () =>
      server.log.matching(GIT).map(({ path }) => path.replace(/.*\/(?=\w+\.(wiki\.)?git)/, "")),
  };
}

export function code(adapter) {
  it("saves the code and the wiki of a private project, and stores the token nowhere", async () => {
    const { project, server, sync, dir, repository, head, pull, gaps, everything, expectMirrored } =
      await withCode(adapter);
    const page = project.wiki.add("main", { "Home.md": "Welcome\n" });
    await sync();
    expect([
      git(repository, "rev-parse", project.reviewRef(pull)),
      git(join(dir, "wiki.git"), "rev-parse", "HEAD"),
    ]).toEqual([head, page]);
    const basic = server.log.matching(GIT)[0].headers.authorization.split(" ")[1];
    expect([gaps(), everything().includes(server.token), everything().includes(basic)]).toEqual([
      {},
      false,
      false,
    ]);
    expectMirrored();
  });

  it("lists each repository once in an idle run, and replaces no file", async () => {
    const { project, sync, gitRequests, snapshot } = await withCode(adapter);
    project.wiki.add("main", { "Home.md": "Welcome\n" });
    await sync();
    const before = snapshot();
    await sync();
    expect(gitRequests()).toEqual(["widgets.git/info/refs", "widgets.wiki.git/info/refs"]);
    expect(snapshot()).toEqual(before);
  });

  it("takes a wiki without a page for none, and an outage of it for a gap", async () => {
    const { server, sync, dir, gaps } = await withCode(adapter);
    await sync();
    expect([existsSync(join(dir, "wiki.git")), gaps()]).toEqual([false, {}]);
    server.inject({ match: ".wiki.git", status: 503 });
    await sync();
    expect(gaps()).toEqual({ "wiki.git": expect.stringContaining("503") });
  });

  it("keeps a wiki that the forge no longer gives, and says so", async () => {
    const { project, sync, dir, gaps } = await withCode(adapter);
    const page = project.wiki.add("main", { "Home.md": "Welcome\n" });
    await sync();
    delete project.repositories.wiki;
    await sync();
    expect([git(join(dir, "wiki.git"), "rev-parse", "HEAD"), Object.keys(gaps())]).toEqual([
      page,
      ["wiki.git"],
    ]);
  });

  it("has every head of a review, also those that came and went between two syncs", async () => {
    const { project, clock, sync, main, head, pull, commits, repository, gaps } = await withCode(adapter);
    await sync();
    const later = [1, 2, 3].map((count) => {
      clock.advance(HOUR);
      return project.pushCommit(pull, project.code.commit(main, { "cache.js": `limit(${count});\n` }));
    });
    await sync();
    git(repository, "gc", "--prune=now");
    expect([commits().sort(), gaps()]).toEqual([[main, head, ...later].sort(), {}]);
  });

  it("fetches the head of a closed review whose ref the forge has dropped", async () => {
    const { project, sync, head, pull, repository } = await withCode(adapter, { closed: true });
    project.close(pull);
    project.code.deleteRef(project.reviewRef(pull));
    await sync();
    expect(git(repository, "rev-parse", project.reviewRef(pull))).toBe(head);
  });

  it("shows a reviewed commit that the forge threw away as a gap, and does not ask for it in every run", async () => {
    const { project, sync, main, head, pull, gaps, gitRequests } = await withCode(adapter);
    project.approve(pull);
    project.pushCommit(pull, project.code.commit(main, { "cache.js": "limit(20);\n" }));
    project.code.prune();
    await sync();
    await sync();
    expect(Object.values(gaps())).toEqual([expect.stringContaining(head.slice(0, 12))]);
    expect(gitRequests().filter((path) => !path.endsWith("info/refs"))).toEqual([]);
  });

  it.each(["info/refs", "git-upload-pack"].flatMap((route) => FAULTS.map((fault) => [route, fault])))(
    "leaves only a gap while %s gets %j, and then catches up",
    async (route, fault) => {
      const { project, server, sync, head, commits, gaps, expectMirrored } = await withCode(adapter);
      await sync();
      const next = project.code.add("main", { "NEWS.md": "News\n" });
      project.openIssue();
      server.inject({ match: `widgets.git/${route}`, ...fault, times: Infinity });
      await sync();
      expect([
        commits().includes(head),
        "code.git" in gaps(),
        JSON.stringify(gaps()).includes(server.token),
      ]).toEqual([true, true, false]);
      expectMirrored();
      server.clearFaults();
      await sync();
      expect([commits().includes(next), gaps()]).toEqual([true, {}]);
    },
  );

  it("follows no redirect of git's, which would take the token along", async () => {
    const { server, sync, gaps } = await withCode(adapter);
    const location = `${server.origin.replace("127.0.0.1", "localhost")}/elsewhere/info/refs?service=git-upload-pack`;
    server.inject({ match: GIT, status: 302, headers: { location }, times: Infinity });
    await sync();
    expect([server.log.matching("/elsewhere"), gaps()["code.git"]]).toEqual([
      [],
      expect.stringContaining("302"),
    ]);
  });

  it("notices a repository that has gone missing, unless it is no longer wanted", async () => {
    const { sync, repository, status } = await withCode(adapter);
    await sync();
    rmSync(repository, { recursive: true });
    expect(status()).toMatchObject({
      state: "inconsistent",
      problems: [{ path: "code.git", problem: "missing" }],
    });
    const warnings = [];
    await sync({ onEvent: ({ type, message }) => type === "warning" && warnings.push(message) });
    expect([warnings, status().state]).toEqual([[expect.stringContaining("former tips")], "complete"]);
    rmSync(repository, { recursive: true });
    await sync({ code: false });
    expect(status().state).toBe("complete");
  });

  it("goes on fetching after a rename", async () => {
    const { project, sync, commits, gaps } = await withCode(adapter);
    await sync();
    project.rename("acme/gadgets");
    const next = project.code.add("main", { "NEWS.md": "News\n" });
    await sync();
    expect([commits().includes(next), gaps()]).toEqual([true, {}]);
  });

  it("takes no code from another project that has taken the name", async () => {
    const { project, sync, commits } = await withCode(adapter);
    await sync();
    const before = commits();
    project.replace().code.add("main", { "OTHER.md": "Other\n" });
    await sync().catch((error) => expect(error.code).toBe("ERR_OTHER_PROJECT"));
    expect(commits()).toEqual(before);
  });

  it("saves LFS files only on request, where git-lfs keeps them, and shows a missing one as a gap", async () => {
    const { project, server, sync, repository, gaps, manifest } = await withCode(adapter);
    const { code: origin } = project;
    origin.add("main", {
      ".gitattributes": "*.bin filter=lfs\n",
      "a.bin": origin.lfsPointer("large"),
      "b.bin": origin.lfsPointer("lost"),
    });
    const [kept, lost] = origin.lfs.keys();
    origin.lfs.delete(lost);
    await sync();
    expect([manifest().uses_lfs, server.log.matching("/lfs/")]).toEqual([true, []]);
    await sync({ lfs: true });
    expect(
      readFileSync(join(repository, "lfs/objects", kept.slice(0, 2), kept.slice(2, 4), kept), "utf8"),
    ).toBe("large");
    expect(gaps()).toEqual({ "part of the LFS files": expect.stringMatching(/^1 of 2 .*404/) });
  });
}

async function withRelease(adapter) {
  const world = await setUp(adapter, { issues: 1 });
  const { project, dir, read } = world;
  project.options.private = true;
  const release = project.addRelease("v1");
  const file = project.addReleaseFile(release, "../widgets 1.tar", "0123456789".repeat(20_000));
  const entries = () => Object.values(read("release-files/index.json"));
  return {
    ...{ ...world, release, file, entries },
    sync: (more) => world.sync({ releaseFiles: true, ...more }),
    contents: () => entries().map((entry) => entry.file && readFileSync(join(dir, entry.file), "utf8")),
  };
}

const DOWNLOAD = /^\/(storage|attachments)\//;

export function releaseFiles(adapter) {
  it("saves each file once, under a name of our own", async () => {
    const { server, sync, file, entries, contents } = await withRelease(adapter);
    await sync();
    expect([entries(), contents()]).toMatchObject([
      [{ tag: "v1", name: file.name, file: expect.stringMatching(/^release-files\/[^/]+$/) }],
      [file.content],
    ]);
    await sync({ afterMs: 8 * DAY });
    expect(server.log.matching(DOWNLOAD)).toEqual([]);
  });

  it("gets a new release's files within a day, and keeps a file that was replaced", async () => {
    const { project, sync, release, file, contents } = await withRelease(adapter);
    await sync();
    release.files.pop();
    project.addReleaseFile(release, file.name, "Another build.");
    await sync({ afterMs: DAY });
    expect(contents().sort()).toEqual([file.content, "Another build."]);
  });

  it("goes on where a download was cut", async () => {
    const { server, sync, file, contents, manifest } = await withRelease(adapter);
    server.inject({ match: DOWNLOAD, network: "cut", times: Infinity });
    await sync();
    expect(Object.keys(manifest().gaps)).toEqual(["release-files"]);
    server.clearFaults();
    await sync({ afterMs: DAY });
    expect([server.log.matching(DOWNLOAD).map(({ status }) => status), contents()]).toEqual([
      [206],
      [file.content],
    ]);
  });

  it.each(FAULTS)("leaves only a gap while a download gets %j", async (fault) => {
    const { server, sync, file, contents, status } = await withRelease(adapter);
    server.inject({ match: DOWNLOAD, ...fault, times: Infinity });
    await sync();
    expect([contents(), status()]).toMatchObject([
      [undefined],
      { state: "complete", gaps: [{ path: "release-files" }] },
    ]);
    server.clearFaults();
    await sync({ afterMs: 2 * DAY });
    expect([contents(), status().gaps]).toEqual([[file.content], []]);
  });

  it("finds a damaged file, and fetches it again", async () => {
    const { sync, dir, file, entries, contents, status } = await withRelease(adapter);
    await sync();
    truncateSync(join(dir, entries()[0].file), 10);
    expect(status({ deep: true }).problems).toMatchObject([{ path: entries()[0].file }]);
    await sync();
    expect(contents()).toEqual([file.content]);
  });

  it("keeps the project's description and default branch on request", async () => {
    const { sync, read } = await withRelease(adapter);
    await sync({ about: true });
    expect(read("about.json")).toEqual({
      description: expect.any(String),
      website: null,
      topics: [],
      default_branch: "main",
    });
  });
}
