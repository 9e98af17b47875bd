import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { start } from "./cli.js";
import { ME, sampleMirror } from "./reading.js";

async function firstLine({ output }) {
  await expect.poll(() => output.stdout, { timeout: 20_000 }).toContain("\n");
  return output.stdout.split("\n")[0];
}

it("serves the configured mirrors, prints its address alone, and ends quietly on Ctrl-C", async () => {
  const { root, dir, begin, cli } = await sampleMirror();
  const config = join(root, "config.toml");
  writeFileSync(config, `[[mirror]]\ngithub = "acme/widgets"\ndir = ${JSON.stringify(dir)}\n`);
  const server = begin(["serve", "--config", config, "--port", "0", "--me", ME]);
  const url = await firstLine(server);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
  expect(await (await fetch(url)).text()).toMatch(/Up next.*you wrote this part/s);
  expect(await (await fetch(`${url}search?q=guide`)).text()).toContain("<mark>guide</mark>");
  expect(await (await fetch(`${url}assets/style.css`)).text()).toContain("prefers-color-scheme");

  const second = await cli(["serve", dir, "--port", new URL(url).port]);
  expect(second).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("Choose another port"),
  });
  expect((await cli(["serve", dir, "--port", "65536"])).stderr).toContain("from 0 to 65535");
  server.child.kill("SIGINT");
  expect(await server.done).toMatchObject({ code: 0, stdout: `${url}\n` });
});

it("follows a changed configuration, and keeps the last good one while it is broken", async () => {
  const { root, dir, begin } = await sampleMirror();
  const config = join(root, "config.toml");
  const entry = `[[mirror]]\ngithub = "acme/widgets"\ndir = ${JSON.stringify(dir)}\n`;
  writeFileSync(config, entry);
  const url = await firstLine(begin(["serve", "--config", config]));
  const home = async () => (await fetch(url)).text();
  expect(await home()).toContain("Who are you?");
  writeFileSync(config, `me = "${ME}"\n${entry}`);
  await expect.poll(home).toContain("2 for you");
  writeFileSync(config, `me = \n${entry}`);
  await expect.poll(home).toContain("config.toml");
  expect(await home()).toContain("2 for you");
});

it("opens a browser at an address that gives the secret away only once", async () => {
  const { root, dir, home } = await sampleMirror();
  const [BROWSER, noted] = [join(root, "browser"), join(root, "noted")];
  writeFileSync(BROWSER, `#!/bin/sh\necho "$1" > '${noted}.new' && mv '${noted}.new' '${noted}'`, {
    mode: 0o700,
  });
  const url = await firstLine(start(["serve", dir, "--open"], { env: { HOME: home, BROWSER } }));
  await expect.poll(() => existsSync(noted), { timeout: 20_000 }).toBe(true);
  const given = readFileSync(noted, "utf8").trim();
  expect(given).not.toContain(new URL(url).pathname);
  expect((await fetch(given)).url).toBe(url);
});

it("renders a formula with the library that lies beside the bundle", async () => {
  const { root, dir, cli } = await sampleMirror();
  const path = join(dir, "issues/1/issue.json");
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), body: "$x^2$" }));
  await cli(["export", dir, "--out", "site", "--allow-private"]);
  expect(readFileSync(join(root, "site/acme-widgets/issues/1.html"), "utf8")).toContain("<msup>");
});

it("exports a mirror that may be private only with --allow-private", async () => {
  const { root, dir, cli } = await sampleMirror();
  const exporting = (out, ...flags) => cli(["export", dir, "--out", out, ...flags]);
  for (const format of ["html", "markdown"]) {
    const { code, stderr } = await exporting("site", "--format", format);
    expect([code, existsSync(join(root, "site"))]).toEqual([2, false]);
    expect(stderr).toMatch(/may hold private data.*--allow-private/s);
  }
  expect((await exporting("site", "--allow-private")).stdout).toMatch(
    /^Exported 9 items.*\nOpen file:.*site\/index\.html\n$/,
  );
  expect((await exporting("site", "--allow-private")).stdout).toContain("0 files written");
  await exporting("notes", "--allow-private", "--format", "markdown");
  expect(readFileSync(join(root, "notes/acme-widgets/issues/1.md"), "utf8")).toMatch(/^---\ntitle: "Support/);
  expect(await exporting(root, "--allow-private")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no export wrote"),
  });
});
