import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectWorkingCli, GIT_URL, VERSION_LINE } from "./cli.js";
import { newUser } from "./user.js";

it("installs the CLI from a git URL with npm i, and nothing beside it", async () => {
  const { npm, project } = await newUser();
  await npm("install", GIT_URL);
  const installed = readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."));
  expect(installed).toEqual(["forge-sync"]);
  await expectWorkingCli(join(project, "node_modules/.bin/forge-sync"));
});

it("runs the CLI from a git URL with npx", async () => {
  const { npx } = await newUser();
  expect(await npx("--yes", GIT_URL, "--version")).toBe(VERSION_LINE);
  const bin = await npx("--yes", `--package=${GIT_URL}`, "--call=command -v forge-sync");
  expect(bin).toContain("_npx");
  await expectWorkingCli(bin.trim());
});
