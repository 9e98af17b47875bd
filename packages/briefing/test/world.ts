import { mkdtempSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { github, GitHubAccount, githubNormaliser } from "@x/forge-github";
import { gitlab, GitLabAccount, gitlabNormaliser } from "@x/forge-gitlab";
import { httpsTransport } from "@x/forge-http";
import { syncMirror } from "@x/mirror";
import { ForgeClock, MINUTE, people, startGitHub, startGitLab } from "@x/test-forge";
import { onTestFinished, vi } from "vitest";
import { brief, list, openMirror, show } from "../src/index.js";
import { search } from "../src/search.js";

export const FORGES = ["github", "gitlab"];
const NORMALISERS = [githubNormaliser, gitlabNormaliser];
export const { maintainer: me, reviewer, contributor, newcomer } = people;

/** A test forge with an empty project, and a place for its mirror, cache and state. Time stands still. */
export async function setUp(provider) {
  const clock = new ForgeClock().freeze("2026-03-02T09:00:00Z");
  const server = await (provider === "github" ? startGitHub : startGitLab)({ clock });
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "forge-sync-test-")));
  onTestFinished(async () => {
    await server.close();
    rmSync(scratch, { recursive: true, force: true });
  });
  const project = server.addProject("acme/widgets");
  const dir = join(scratch, "mirror");
  const places = { cacheDir: join(scratch, "cache"), stateDir: join(scratch, "state") };
  const transport = httpsTransport({ ca: server.ca });

  /** Moves past the minute in which GitLab takes no notice of a second change. */
  const tick = (ms = 2 * MINUTE) => clock.advance(ms);

  async function sync({ into = dir, closed = true, ...options } = {}) {
    tick();
    const access = { token: server.token, apiUrl: server.apiUrl, transport, clock, concurrency: 1 };
    const forge =
      provider === "github"
        ? github(project.path, { account: new GitHubAccount(access), closed })
        : gitlab(project.path, { account: new GitLabAccount(server.hostname, access) });
    const report = await syncMirror(into, forge, { clock, ...options });
    tick();
    return report;
  }

  /** Runs a sync that is interrupted at its first request that matches. */
  async function syncUntil(pattern) {
    const stop = new AbortController();
    server.beforeRequest = (request) => void (pattern.test(request.url) && stop.abort());
    const report = await sync({ signal: stop.signal });
    server.beforeRequest = undefined;
    return report;
  }

  const open = ({ from = dir, ...who } = {}) => openMirror(from, NORMALISERS, { me: [me], ...who });
  const look = (options = {}) => brief([open(options)], { ...places, nowMs: clock.now(), ...options });
  const isItem = (ref) => (item) =>
    item.number === ref.number && (item.kind === "issue") === (ref.kind === "issue");

  /** An item's entry in the briefing, with its section; or undefined. */
  function entry(ref, options) {
    const entries = Object.entries(look(options).briefing.sections).flatMap(([section, items]) =>
      items.filter(isItem(ref)).map((item) => ({ section, ...item })),
    );
    if (entries.length > 1) throw new Error(`${ref.dir} appears ${entries.length} times.`);
    return entries[0];
  }

  /** Replaces a mirrored file as a sync would: by rename. */
  function edit(path, change) {
    const value = JSON.parse(readFileSync(join(dir, path), "utf8"));
    writeFileSync(join(scratch, "edited"), `${JSON.stringify(change(value), null, 2)}\n`);
    renameSync(join(scratch, "edited"), join(dir, path));
  }

  /** A review by `contributor` whose checks have passed. */
  function greenReview(options) {
    const ref = project.openReview(options);
    project.startChecks(ref, ["build", "test"]);
    project.finishChecks(ref);
    tick();
    return ref;
  }

  return {
    ...{
      server,
      project,
      clock,
      scratch,
      dir,
      places,
      tick,
      sync,
      syncUntil,
      open,
      look,
      entry,
      edit,
      greenReview,
    },
    briefing: (options) => look(options).briefing,
    list: (options = {}) => list([open(options)], { ...places, ...options }).items,
    search: (query, options = {}) => search([open(options)], query, { ...places, ...options }).items,
    show: (ref, options) => show(open(options), `${ref.kind === "review" ? "!" : "#"}${ref.number}`),
  };
}

/** A cache trusts no file that changed a moment ago. From here on, all count as old. */
export function settle() {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 10 * MINUTE });
  onTestFinished(() => void vi.useRealTimers());
}

export const titles = (items) => items.map(({ title }) => title);
