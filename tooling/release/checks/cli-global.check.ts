import { join } from "node:path";
import { inject, it } from "vitest";
import { expectWorkingCli, GIT_URL } from "./cli.js";
import { newUser } from "./user.js";

it("installs the CLI from its tarball", async () => {
  const { npm, prefix } = await newUser();
  await npm("install", "--global", "--offline", inject("tarballs")["@x/cli"]);
  await expectWorkingCli(join(prefix, "bin/forge-sync"));
});

it("installs the CLI from a git URL with npm i -g, and again over itself", async () => {
  const { npm, prefix } = await newUser();
  for (let round = 0; round < 2; round++) {
    await npm("install", "--global", GIT_URL);
    await expectWorkingCli(join(prefix, "bin/forge-sync"));
  }
});
