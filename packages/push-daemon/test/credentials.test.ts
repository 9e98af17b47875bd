import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, it, vi } from "vitest";
import { redact } from "../src/index.js";
import { gate, pair, start } from "./support/daemon.js";
import { at, commit, git, isolate, put, script, tip } from "./support/git.js";
import { serve } from "./support/http.js";
import { descendants } from "./support/processes.js";

isolate();
const TOKEN = `ghp_${"x".repeat(36)}`;

it("inherits GIT_SSH_COMMAND, and gives ssh no terminal to prompt on", async () => {
  const { repo, remote } = await pair();
  const ssh = script(
    at("ssh"),
    `ps -o pgid= -o tty= -p $$ >> "${at("sessions")}"; for command; do :; done; exec sh -c "git \${command#git-}"`,
  );
  vi.stubEnv("GIT_SSH_COMMAND", ssh);
  const hash = await commit(repo);
  const { daemon, named } = start(repo, { remote: `git@127.0.0.1:${remote}` });
  await daemon.flush();
  expect([tip(remote), named("error")]).toEqual([hash, []]);
  const sessions = readFileSync(at("sessions"), "utf8")
    .trim()
    .split(/\s*\n\s*/);
  expect(sessions).toEqual([expect.stringMatching(/\?$/), expect.stringMatching(/\?$/)]);
  // Each command leads a group of its own, which a test run that has no terminal can still see.
  expect(new Set(sessions).size).toBe(2);
});

it.each(["credential helper", "GIT_ASKPASS"])("inherits a %s", async (means) => {
  const { repo, remote } = await pair();
  const server = await serve(remote, `me:${TOKEN}`);
  if (means === "GIT_ASKPASS") vi.stubEnv(means, script(at("askpass"), `echo ${TOKEN}`));
  else put(at(".gitconfig"), `[credential]\nhelper = ${script(at("helper"), `echo password=${TOKEN}`)}\n`);
  const hash = await commit(repo);
  await start(repo, { remote: server.as("me"), maxRetries: 0 }).daemon.flush();
  expect(tip(remote)).toBe(hash);
});

it.each([
  [`me:${TOKEN}`, `me:${TOKEN}`],
  [`me:${TOKEN}%40%2F%20'$x`, `me:${TOKEN}@/ '$x`],
  [`me:${TOKEN}/a@b`, `me:${TOKEN}/a@b`],
  [`${TOKEN}:`, `${TOKEN}:`],
  [TOKEN, `${TOKEN}:`],
])("logs in as %s, and puts that in no file and on no command line", async (userinfo, login) => {
  const { repo, remote } = await pair();
  const server = await serve(remote, login);
  put(at(".gitconfig"), "[credential]\nhelper = store\n[core]\nlogAllRefUpdates = always\n");
  const hash = await commit(repo);
  const hold = gate(remote);
  const { daemon, named } = start(repo, { remote: server.as(userinfo), maxRetries: 0 });
  await hold.entered();
  const commands = descendants()
    .map(({ command }) => command)
    .join("\n");
  hold.open();
  await daemon.flush();
  expect([tip(remote), named("error")]).toEqual([hash, []]);
  expect(commands).toContain("remote-http");
  expect(commands).not.toContain(TOKEN);
  expect(existsSync(at(".git-credentials"))).toBe(false);
  for (const entry of readdirSync(at(), { recursive: true, withFileTypes: true })) {
    if (entry.isFile())
      expect(readFileSync(join(entry.parentPath, entry.name), "latin1")).not.toContain(TOKEN);
  }
});

it("gives a URL's password to no other server, wherever a redirect leads", async () => {
  const { repo, remote } = await pair();
  const [first, second] = [await serve(remote), await serve(remote, "other:login")];
  first.intercept = (request, response) =>
    response.writeHead(302, { Location: new URL(request.url, second.url).href }).end();
  await commit(repo);
  const { daemon } = start(repo, { remote: first.as(`me:${TOKEN}`), maxRetries: 0 });
  await expect(daemon.flush()).rejects.toMatchObject({ kind: "authentication" });
  expect(second.logins).toEqual([]);
});

const echoLogin = (request, response) => {
  const basic = request.headers.authorization.slice(6);
  return response.writeHead(403, { "Content-Type": "text/plain" }).end(`No: ${basic} ${atob(basic)}`);
};

it.each([
  ["a wrong password", (server) => server.as(`other:${TOKEN}`)],
  ["a token as user name", (server) => server.as(TOKEN)],
  ["a user name that may be a token", (server) => server.as(`other-${TOKEN}`)],
  ["a password that the server echoes", (server) => server.as(`me:${TOKEN}`)],
  ["a query string", (server) => `${server.url}?private_token=${TOKEN}`],
  ["an unreachable server", () => `https://me:${TOKEN}@127.0.0.1:1/a.git`],
  ["a mistyped scheme", () => `htps://me:${TOKEN}@127.0.0.1:1/a.git`],
])("shows no credential at any depth: %s", async (_what, urlOf) => {
  const { repo, remote } = await pair();
  const server = await serve(remote, `me:${TOKEN}`);
  server.intercept = echoLogin;
  await commit(repo);
  git(repo.gitDir, "remote", "add", "origin", urlOf(server));
  for (const name of ["GIT_TRACE", "GIT_CURL_VERBOSE"]) vi.stubEnv(name, "1");
  for (const remote of ["origin", urlOf(server)]) {
    const { daemon, events, named } = start(repo, { remote, maxRetries: 0 });
    const error = await daemon.flush().catch((error) => error);
    await daemon.stop();
    expect(named("error").length).toBeGreaterThanOrEqual(2);
    const shown = inspect([events, error, daemon.status(), daemon, repo], {
      depth: Infinity,
      showHidden: true,
    });
    expect(shown).not.toContain(TOKEN);
    expect(shown).not.toContain(btoa(`me:${TOKEN}`));
  }
});

it.each([
  ["https://me:p@ss@example.com/a.git", "https://***@example.com/a.git"],
  ["'https://example.com/a.git?token=1' failed", "'https://example.com/a.git?***' failed"],
  ["Authorization: Bearer abc", "Authorization: ***"],
  ["git@example.com:a.git\x1b\x07", "git@example.com:a.git"],
])("redacts %j", (text, shown) => {
  expect(redact(text)).toBe(shown);
});
