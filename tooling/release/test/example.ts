import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startForgejo, startGitHub, startGitLab } from "@x/test-forge";
import { hasPostgres, Postgres } from "@x/test-postgres";
import { expect, onTestFinished } from "vitest";
import { run, scratch } from "./workspace.js";

/** Starts the forges for one test. `env` is a bare environment that leads to them. */
export async function startForges() {
  const [github, gitlab, forgejo] = await Promise.all([startGitHub(), startGitLab(), startForgejo()]);
  for (const forge of [github, gitlab, forgejo]) {
    onTestFinished(() => forge.close());
    forge.addProject("acme/widgets").seed({ issues: 3, reviews: 2 });
  }
  const env = {
    PATH: process.env.PATH,
    HOME: scratch(),
    GITHUB_API_URL: github.apiUrl,
    GITHUB_TOKEN: github.token,
    GITLAB_HOST: gitlab.hostname,
    GITLAB_API_URL: gitlab.apiUrl,
    GITLAB_TOKEN: gitlab.token,
    FORGEJO_API_URL: forgejo.apiUrl,
    NODE_EXTRA_CA_CERTS: github.caFile,
  };
  return { github, gitlab, env };
}

/** Runs the first `js` block of the README of a package installed in `project`, in an empty directory. */
export async function runExample(project, name, skip = () => undefined) {
  const readme = readFileSync(join(project, "node_modules", name, "README.md"), "utf8");
  const example = /^```js\r?\n(.*?)^```/ms.exec(readme)?.[1] ?? "";
  expect(example, `the first js block in the README of ${name}`).toContain(`from "${name}`);
  const file = join(project, "example.mjs");
  writeFileSync(file, example);
  const { env } = await startForges();
  if (example.includes("DATABASE_URL")) {
    if (!hasPostgres(`the example of ${name}`)) return skip();
    const server = await Postgres.start();
    onTestFinished(() => server.close());
    env.DATABASE_URL = server.url;
  }
  await run([process.execPath, file], { cwd: mkdtempSync(join(project, "empty-")), env, timeout: 50_000 });
}
