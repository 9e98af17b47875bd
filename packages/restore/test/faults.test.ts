// Whatever happens to a write or to the ledger, nothing is made twice and nothing is lost.
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { HttpError } from "@x/forge-http";
import { seededRng } from "@x/test-forge";
import { describe, expect, it, vi } from "vitest";
import { ATTACH, PROVIDERS, setUp } from "./setup.js";

vi.setConfig({ testTimeout: 180_000 });

const issue = (number) => ({ kind: "issue", number });
const answer = (status, headers = {}) => ({ status, headers, body: Buffer.from("{}") });
const reset = () =>
  Promise.reject(new HttpError("ERR_NETWORK", "The connection was reset.", { transient: true }));
const timeout = () => Promise.reject(new HttpError("ERR_TIMEOUT", "No answer came.", { transient: true }));

/** Every kind of write, and about 1,000 in all. Gives the words that are in one text each. */
function fill({ project, tick }) {
  const main = project.code.add("main", { f: "one\n" });
  project.wiki.add("main", { "Home.md": "Welcome.\n" });
  const words = [];
  const word = () => `word${words.push(`word${words.length + 1}x`)}x`;
  for (let made = 0; made < 60; made++) {
    const options = { body: word(), labels: [`label ${made % 9}`] };
    const isReview = made % 15 === 0;
    const item = isReview
      ? project.openReviewOf(project.code.commit(main, { f: `one\n${made}\n` }), options)
      : project.openIssue(options);
    if (made % 10 === 1)
      project.setMilestone(item, project.addMilestone(`Milestone ${made}`, { closed: true }));
    if (made % 10 === 2) project.addReleaseFile(project.addRelease(`v${made}`), "file.txt", `File ${made}`);
    if (made % 10 === 3) project.comment(item, `${word()} ![](${ATTACH.forgejo(project, item)})`);
    let replyTo;
    for (let said = 0; said < 15; said++) {
      tick(1000);
      if (isReview)
        replyTo = project.reviewComment(item, word(), {
          path: "f",
          line: 2,
          replyTo: said % 3 ? replyTo : undefined,
        });
      else project.comment(item, word());
    }
    if (made % 2) project.close(item);
    if (made % 7 === 0) project.lock(item);
  }
  return words;
}

describe.each(PROVIDERS)("a target on %s", (to) => {
  it("gets each of 1,000 writes once, though answers are lost, writes land late, and the ledger is lost or old", async () => {
    const world = await setUp("forgejo", to);
    const { sync, restore, transport, clock, copy, allTexts, root, dir, server } = world;
    const words = fill(world);
    if (to === "github") copy.wiki.add("main", { "Home.md": "A first page.\n" });
    await sync();

    const [rng, late] = [seededRng(11), []];
    const [ledger, backup] = [join(dir, ".forge-sync/restores"), join(root, "backup")];
    const patient = {
      now: () => clock.now(),
      async sleep(ms, signal) {
        await clock.sleep(ms, signal);
        late.sort((one, other) => one.at - other.at);
        for (const { send } of late.splice(0, late.filter(({ at }) => at <= clock.now()).length))
          await send();
      },
    };
    const landsLate = (afterMs, fail) => (send) => (late.push({ send, at: clock.now() + afterMs }), fail());
    let stop;
    const faults = [
      reset,
      timeout,
      (send) => send().then(reset),
      (send) => send().then(timeout),
      ...[500, 502, 504].flatMap((status) => [
        () => answer(status),
        (send) => send().then(() => answer(status)),
      ]),
      (send) => send().then(() => ({ ...answer(201), body: Buffer.from("<html>") })),
      () => answer(429),
      () => answer(403, { "retry-after": "30" }),
      landsLate(8000, reset),
      landsLate(50_000, timeout),
      (send) => send().then(() => (stop.abort(), reset())),
    ];
    const met = new Set();
    const faulty = Object.assign((url, headers, signal, options) => {
      const send = () => transport(url, headers, undefined, options);
      const fault =
        options?.write &&
        !url.pathname.includes("/lfs/") &&
        rng() < 0.2 &&
        faults[Math.floor(rng() * faults.length)];
      return fault ? (met.add(fault), Promise.resolve(fault(send))) : send();
    }, transport);

    let [report, runs] = [undefined, 0];
    while (!report) {
      stop = new AbortController();
      const options = { clock: patient, signal: stop.signal, access: { transport: faulty } };
      report = await restore(options).catch(
        (error) => expect(stop.signal.aborted, error.stack).toBe(true) && undefined,
      );
      if (++runs % 3 === 1) cpSync(ledger, backup, { recursive: true });
      if (runs % 3 === 0) rmSync(ledger, { recursive: true });
      if (runs % 6 === 0 && existsSync(backup)) cpSync(backup, ledger, { recursive: true });
    }

    expect([report.refused, report.check.problems]).toEqual([[], []]);
    expect(
      allTexts()
        .join(" ")
        .match(/word\d+x/g)
        .sort(),
    ).toEqual(words.toSorted());
    const names = [
      copy.labels,
      copy.milestones.map(({ title }) => title),
      copy.releases.flatMap(({ tag, files }) => [tag, ...files.map(({ name }) => tag + name)]),
    ];
    for (const each of names) expect(each).toEqual([...new Set(each)]);
    expect(met.size).toBe(faults.length);
    expect(runs).toBeGreaterThan(6);
    expect(server.log.requests.filter(({ method }) => method !== "GET").length).toBeGreaterThan(1000);
  });

  it("gets all the rest if it refuses a comment, an item, a review or a line, and the comment in the next run", async () => {
    const { project, sync, restore, server, copy, contentOf, textsOf, tick } = await setUp("github", to);
    const main = project.code.add("main", { f: "one\n" });
    const first = project.openIssue();
    for (const body of ["Refused.", "Breaks it.", "Fine."]) project.comment(first, body);
    project.comment(project.openIssue({ body: "Refused." }), "Fine too.");
    const [refused, other] = ["two", "three"].map((text) =>
      project.openReviewOf(project.code.commit(main, { f: `${text}\n` })),
    );
    for (const review of [refused, other])
      project.reviewComment(review, "On a line.", { path: "f", line: 1 });
    await sync();
    const refusal = (match, status = 422) =>
      server.inject({ match: ({ body }) => match.test(body), status, times: Infinity });
    const lifted = [refusal(/Refused\./), refusal(/Breaks it/, 500)];
    refusal(/"(head|source_branch)":"restored-pull-3"/);
    refusal(/"(commit_id|position)"/);

    const report = await restore();
    expect(report.refused).toHaveLength(4);
    expect(textsOf(issue(1))).toHaveLength(1);
    expect([contentOf(issue(2)).title, textsOf(issue(2)).length]).toEqual(["Item 2", 1]);
    const offLine = copy
      .items()
      .flatMap(textsOf)
      .filter(({ body }) => /On `f`, line 1.*On a line/s.test(body));
    expect(offLine).toHaveLength(2);
    expect(
      report.check.problems.filter((problem) => problem.endsWith("is missing.") && problem.startsWith("#1")),
    ).toHaveLength(2);
    expect(report.check.problems.join("\n")).toMatch(
      /#2 \(issues\/2\): the description differs[^]*\(pulls\/3\): it is (an issue|closed)/,
    );

    for (const fault of lifted) fault.remove();
    tick();
    await restore();
    expect(textsOf(issue(1))).toHaveLength(3);
  });

  it.each([
    [401, "ERR_NO_ACCESS"],
    [403, "ERR_NO_ACCESS"],
    [503, "ERR_STOPPED"],
  ])("stops at a lasting %i, spoils no item, and goes on afterwards", async (status, code) => {
    const { project, sync, restore, server, copy } = await setUp("github", to);
    for (const title of ["One", "Two", "Three"]) project.openIssue({ title });
    await sync({ code: false, about: false });
    const fault = server.inject({
      match: ({ method }) => method !== "GET" && copy.all.length === 1,
      status,
      times: Infinity,
    });
    await expect(restore()).rejects.toMatchObject({
      code,
      hint: expect.stringContaining("Run the same command again"),
    });
    fault.remove();
    expect((await restore()).check.problems).toEqual([]);
  });

  it("stops when a stranger's issue takes a number, and then refuses to go on", async () => {
    const { project, sync, restore, server, copy } = await setUp("github", to);
    for (const title of ["One", "Two", "Three"]) project.openIssue({ title });
    await sync();
    server.beforeRequest = ({ body }) => body.includes("Two") && copy.openIssue();
    await expect(restore()).rejects.toThrow("the number 3, not 2");
    await expect(restore()).rejects.toMatchObject({ code: "ERR_BAD_TARGET" });
    expect(copy.all).toHaveLength(3);
  });

  it("lets one restore run at a time", async () => {
    const { project, sync, restore } = await setUp("github", to);
    project.openIssue();
    await sync();
    const onPlan = () => expect(restore()).rejects.toMatchObject({ code: "ERR_RESTORE_LOCKED" });
    expect((await restore({ onPlan })).check.problems).toEqual([]);
  });
});
