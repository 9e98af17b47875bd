import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { run } from "./cli.js";
import { setUp } from "./forges.js";

it("warns that GitHub's API version ends, and later that it has, and exits 0", async () => {
  const { server, sync, root, dir, env } = await setUp("github", { issues: 1 });
  server.versionEndsAt = Date.parse("2100-03-10");
  expect(await sync()).toMatchObject({ code: 0, stderr: expect.stringContaining("ends on 2100-03-10") });
  server.versionEndsAt = 0;
  const config = join(root, "config.toml");
  writeFileSync(config, `[[mirror]]\ngithub = "acme/*"\ndir = "${dir}s"\napi_url = "${server.apiUrl}"`);
  expect(await run(["sync", "--config", config], { env })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("no longer serves"),
  });
});
