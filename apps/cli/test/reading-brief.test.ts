import { mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ME, sampleMirror } from "./reading.js";

const HEADLINE = "2 for you, 1 blocked, 1 ready, 1 unanswered, 2 changed.";

test("briefs on both forges in every format, without a request", async () => {
  const [hub, lab] = await Promise.all([sampleMirror("github"), sampleMirror("gitlab")]);
  for (const { server } of [hub, lab]) server.log.clear();
  const args = ["brief", hub.dir, lab.dir, "--me", ME];
  const briefing = await hub.json(args);
  expect(Object.keys(briefing).join(" ")).toBe(
    "generated_at headline sources unreadable warnings up_next sections omitted snoozed bots charts",
  );
  expect(Object.keys(briefing.sections).join(" ")).toBe(
    "your_turn blocked ready needs_review unanswered changed in_progress stale backlog",
  );
  expect(Object.keys(briefing.sources[0]).join(" ")).toBe(
    "source provider dir state last_complete_at open details closed_history unknown me changed_since",
  );
  const time = expect.stringMatching(/^[\d-]{10}T[\d:.]{12}Z$/);
  expect(briefing.sections.blocked.find(({ provider }) => provider === "github")).toEqual({
    ...{ source: "acme/widgets", provider: "github", dir: hub.dir, kind: "pull", number: 8, reference: "#8" },
    ...{ title: "Replace the layout cache with a weak map", state: "open", author: ME, draft: false },
    ...{
      labels: [],
      assignees: [],
      milestone: null,
      comments: 0,
      created_at: time,
      updated_at: time,
      closed_at: null,
      details: "current",
      checks: "failed",
      conflicts: false,
      verdict: "none",
    },
    ...{ url: "https://github.example/acme/widgets/pull/8", file: "pulls/8/check-runs.json", since: time },
    ...{ reason: "failing: test", reasons: ["checks_failing", "opened"], changes: ["opened"], quote: null },
    ...{ wanted: "Fix the checks", news: [] },
  });
  for (const [format, start] of Object.entries({
    text: "acme/widgets: complete",
    markdown: "# Briefing",
    html: "<!doctype",
  })) {
    const { code, stdout, stderr } = await hub.cli([...args, "--format", format]);
    expect([code, stderr, stdout.slice(0, start.length)]).toEqual([0, "", start]);
    for (const { url } of Object.values(briefing.sections).flat()) expect(stdout).toContain(url);
  }
  expect([hub.server.log.total, lab.server.log.total]).toEqual([0, 0]);
});

test("takes directories after --me, and each of them once", async () => {
  const { json, dir } = await sampleMirror();
  const briefing = await json(["brief", "--me", ME, "acme/core", "mirror", dir]);
  expect(briefing).toMatchObject({ headline: HEADLINE, sources: [{ me: [ME, "acme/core"] }] });
});

test("--ack remembers what was printed, and nothing if the reader left", async () => {
  const { cli, json, begin, dir, home, project, sample, sync } = await sampleMirror();
  const args = ["brief", dir, "--me", ME];
  const changed = async () => (await json(args)).sections.changed.map(({ number }) => number);
  const unread = begin([...args, "--ack"]);
  unread.child.stdout.destroy();
  expect(await unread.done).toMatchObject({ code: 0, stderr: "" });
  const short = await cli([...args, "--format", "markdown", "--max-chars", "700", "--ack"]);
  expect(short.stdout.length).toBeLessThanOrEqual(700);
  expect(short.stdout).toMatch(/## Up next[^]*Left out: .*Changed in the last 7d \(2\)/);
  expect(await changed()).toEqual([sample.merged.number, sample.closed.number]);
  await cli([...args, "--ack"]);
  project.comment(sample.stale);
  await sync();
  expect(await changed()).toEqual([sample.stale.number]);
  expect(readdirSync(join(home, ".local/state/forge-sync/seen"))).toHaveLength(1);
});

test("reads the configuration file when no directory is given", async () => {
  const { cli, json, dir, home, root } = await sampleMirror();
  expect(await cli(["brief"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Give a mirror's directory"),
  });
  const mirror = join(root, "all/widgets");
  const config = join(home, ".config/forge-sync/config.toml");
  for (const path of [mirror, config]) mkdirSync(dirname(path), { recursive: true });
  renameSync(dir, mirror);
  const entry = (name, path) => `[[mirror]]\ngithub = "${name}"\ndir = "${join(root, path)}"\n`;
  writeFileSync(config, `me = "${ME}"\n${entry("acme/*", "all")}`);
  expect((await json(["brief"])).headline).toBe(HEADLINE);
  expect((await json(["brief", mirror])).headline).toBe(HEADLINE);
  expect(await json(["list", mirror, "--author", "@me"])).toMatchObject([{ number: 8 }]);
  expect((await json(["brief", mirror, "--config", config])).headline).toBe(HEADLINE);
  expect((await json(["brief", "--me", "other"])).sources[0].me).toEqual(["other"]);
  expect(await json(["list", "--author", "@me"])).toMatchObject([{ number: 8 }]);
  expect(await json(["search", "deliberate"])).toMatchObject([{ number: 3 }]);
  expect(await json(["show", "widgets#3"])).toMatchObject({ number: 3 });

  writeFileSync(config, `me = "${ME}"\n${entry("acme/*", "all")}${entry("other/new", "new")}`);
  expect(await json(["brief"])).toMatchObject({
    headline: HEADLINE.replace(".", "; 1 mirror incomplete."),
    unreadable: [{ dir: join(root, "new") }],
  });
  expect((await cli(["list"])).stderr).toContain(`no mirror in ${join(root, "new")}`);
});

test("names what is wrong with a command line", async () => {
  const { cli, dir, root } = await sampleMirror();
  for (const [args, code, message] of [
    [["brief", dir, "--since", "yesterday"], 2, "neither a span of time nor a date"],
    [["brief", dir, "--max-chars", "10"], 2, "Allow at least"],
    [["brief", dir, "--format", "pdf"], 2, "text, markdown, html, json"],
    [["brief", root], 1, "There is no mirror"],
    [["list", dir, "--state", "opened"], 2, "open, closed, merged"],
    [["list", dir, "--limit", "0"], 2, "1 or more"],
    [["show", dir], 2, "number is missing"],
    [["show", dir, "99"], 1, "not in the mirror"],
    [["search", "focus", "trap", dir], 2, "whole query in quotes"],
    [["search", "***", dir], 2, "no word to search for"],
  ]) {
    expect(await cli(args), args.join(" ")).toMatchObject({
      code,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  }
});

test("warns of a login that occurs nowhere, and takes words and labels from the configuration", async () => {
  const { cli, json, dir, root, project, sample, sync } = await sampleMirror();
  expect(await cli(["brief", dir, "--me", "sample-maintaner"])).toMatchObject({
    code: 0,
    stderr: `forge-sync: The login "sample-maintaner" occurs nowhere. Did you mean "${ME}"?\n`,
  });
  project.comment(sample.reviewOwed, "Ship it!", { by: "sample-reviewer" });
  project.comment(sample.ready, "Veto.", { by: ME });
  await sync();
  const config = join(root, "config.toml");
  const entry = `[[mirror]]\ngithub = "acme/widgets"\ndir = "${dir}"\nobjection_words = "veto"\n`;
  writeFileSync(config, `approval_words = ["ship it"]\nwaiting_labels = "bug"\n${entry}`);
  const numbers = ({ sections }) =>
    [sections.ready, sections.unanswered].map((items) => items.map(({ number }) => number));
  expect(numbers(await json(["brief", dir]))).toEqual([[sample.ready.number], [sample.unanswered.number]]);
  expect(numbers(await json(["brief", "--config", config]))).toEqual([[sample.reviewOwed.number], []]);
});

test("snoozes, lists and undoes without a configuration", async () => {
  const { cli, json, dir, sample } = await sampleMirror();
  const [mention, owed] = [sample.mention, sample.reviewOwed].map(({ number }) => String(number));
  const snooze = (...args) => cli(["snooze", "--dir", dir, ...args]);
  expect(await snooze(mention, "99")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not in the mirror"),
  });
  expect((await snooze("--list")).stdout).toBe("Nothing is snoozed.\n");
  expect((await snooze(mention)).stdout).toMatch(/^acme\/widgets#3 .*until it is next your turn/);
  expect((await snooze(`widgets#${owed}`, "--until", "3d")).stdout).toMatch(
    /snoozed until [\d-]+ [\d:]+ UTC/,
  );
  expect(await json(["snooze", "--list", "--dir", dir])).toMatchObject([
    { number: 7, until: expect.any(String) },
    { number: 3, until: null },
  ]);
  expect(await json(["brief", dir, "--me", ME])).toMatchObject({ snoozed: 2, sections: { your_turn: [] } });
  expect((await snooze("--undo", mention, owed)).stdout.match(/no longer snoozed/g)).toHaveLength(2);
  expect(await json(["brief", dir, "--me", ME])).toMatchObject({ snoozed: 0, headline: HEADLINE });
  for (const args of [[], [mention, "--list"], [mention, "--until", "2020-01-01"]]) {
    expect(await snooze(...args)).toMatchObject({ code: 2, stdout: "" });
  }
});

test("marks a snoozed issue that is confidential, and wakes one that was deleted", async () => {
  const { cli, dir, project, sync } = await sampleMirror("gitlab");
  const [secret, gone] = [project.openIssue({ title: "Secret" }), project.openIssue({ title: "Gone" })];
  project.makeConfidential(secret);
  await sync();
  await cli(["snooze", "--dir", dir, String(secret.number), String(gone.number)]);
  project.delete(gone);
  project.forge.clock.advance(8 * 86_400_000);
  await sync();
  const { stdout } = await cli(["snooze", "--list", "--dir", dir]);
  expect(stdout).toContain("[confidential] “Secret”");
  expect(stdout).not.toContain("Gone");
  expect((await cli(["brief", dir])).stdout).toContain("[deleted] Gone");
});

test("show --ack marks one item as read, and only if it printed every new comment", async () => {
  const { project, sample, dir, sync, cli, json } = await sampleMirror();
  await cli(["brief", dir, "--all", "--ack"]);
  const by = "sample-newcomer";
  for (const text of ["First. ", "Second. "]) project.comment(sample.mention, text.repeat(60), { by });
  project.comment(sample.ready, "Elsewhere.", { by });
  await sync();
  const show = (...flags) => cli(["show", dir, String(sample.mention.number), ...flags]);
  const withNews = async () =>
    Object.values((await json(["brief", dir])).sections)
      .flat()
      .flatMap(({ number, news }) => (news.length > 0 ? number : []))
      .sort();
  expect((await show("--max-chars", "1200", "--ack")).stderr).toContain("leaves out 1 new comment");
  expect(await withNews()).toEqual([sample.mention.number, sample.ready.number].sort());
  const { stdout } = await show("--new", "--ack");
  expect([stdout.match(/\[new\]/g).length, stdout.includes("you wrote this part")]).toEqual([2, false]);
  expect(await withNews()).toEqual([sample.ready.number]);
});
