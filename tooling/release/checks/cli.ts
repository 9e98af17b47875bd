import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, inject } from "vitest";
import { startForges } from "../test/example.js";
import { readJson, ROOT, run, scratch } from "../test/workspace.js";

export const GIT_URL = `git+${pathToFileURL(inject("repository")).href}`;
export const VERSION_LINE = `${readJson(ROOT, "apps/cli/package.json").version}\n`;

/** Mirrors both forges with an installed `forge-sync`, and searches the mirrors as a person and as an assistant. */
export async function expectWorkingCli(bin) {
  const { github, gitlab, env } = await startForges();
  const cwd = scratch();
  const cli = (...args) => run([bin, ...args], { cwd, env });
  expect(await cli("--version")).toBe(VERSION_LINE);

  for (const [forge, ...command] of [
    [github, "github"],
    [gitlab, "gitlab", gitlab.hostname],
  ]) {
    const project = forge.addProject("acme/birds");
    const issue = project.openIssue({ title: "The kingfisher is missing" });
    const dir = join(cwd, forge.provider);
    const token = `${forge.provider.toUpperCase()}_TOKEN`;
    await cli(...command, project.path, dir, "--api-url", forge.apiUrl, "--token-env", token);
    expect(readJson(dir, issue.dir, "issue.json")).toEqual(
      project.expectedBundle("issue", issue.number)["issue.json"],
    );
    expect(await cli("search", "kingfisher", dir)).toContain("is missing");
  }

  for (const options of [{}, { versionNegotiation: { mode: { pin: "2026-07-28" } } }]) {
    const client = new Client({ name: "check", version: "1" }, options);
    await client.connect(new StdioClientTransport({ command: bin, args: ["mcp", join(cwd, "github")], env }));
    const { content } = await client.callTool({ name: "search", arguments: { query: "kingfisher" } });
    await client.close();
    expect(content[0].text).toContain("is missing");
  }
}
