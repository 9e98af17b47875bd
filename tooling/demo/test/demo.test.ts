import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";

it("mirrors both forges twice, publishes, briefs, and ends on a command that opens the reader", async () => {
  const TMPDIR = mkdtempSync(join(tmpdir(), "demo-test-"));
  onTestFinished(() => rmSync(TMPDIR, { recursive: true, force: true }));
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", "tsx", "src/main.ts"], {
    cwd: fileURLToPath(new URL("..", import.meta.url)),
    env: { PATH: process.env.PATH, TMPDIR },
  });
  expect(stdout.match(/: complete \(/g)).toHaveLength(4);
  const [log, briefing] = stdout.split("\n$ ").slice(-2);
  expect(log).toContain("1 issue updated");
  expect(briefing).toContain("Add keyboard navigation to the date picker");
  expect(briefing).toContain("Retry uploads when the registry times out");

  const server = spawn("sh", ["-c", `exec ${stdout.trimEnd().split("\n").at(-1)}`], {
    env: { PATH: process.env.PATH, HOME: TMPDIR, BROWSER: "true" },
  });
  onTestFinished(() => void server.kill());
  const [url] = await once(server.stdout.setEncoding("utf8"), "data");
  expect(await (await fetch(url.trim())).text()).toContain("Retry uploads when the registry times out");
}, 120_000);
