import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";

it("mirrors both forges twice, publishes, and ends on a briefing", async () => {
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
}, 120_000);
