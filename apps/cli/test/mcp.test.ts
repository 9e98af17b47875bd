import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { BIN } from "./cli.js";
import { ME, sampleMirror } from "./reading.js";

it("serves the configured mirrors to clients of both eras", async () => {
  const { dir, root, home, sample } = await sampleMirror();
  const config = join(root, "config.toml");
  writeFileSync(config, `me = ["${ME}"]\n[[mirror]]\ngithub = "acme/widgets"\ndir = "${dir}"\n`);
  for (const options of [{}, { versionNegotiation: { mode: { pin: "2026-07-28" } } }]) {
    const client = new Client({ name: "test", version: "1" }, options);
    const args = [BIN, "mcp", "--config", config];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env: { HOME: home } }));
    onTestFinished(() => client.close());
    expect((await client.listTools()).tools).toHaveLength(5);
    const { content } = await client.callTool({
      name: "list",
      arguments: { reviewer: "@me", review: "none" },
    });
    expect(content[0].text).toContain(`#${sample.reviewOwed.number}`);
  }
});

it("keeps stdout for the protocol, answers what it was asked, and ends when stdin does", async () => {
  const { dir, begin } = await sampleMirror();
  const { child, done } = begin(["mcp", dir]);
  const hello = {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  const messages = [
    { id: 1, method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "brief" } },
  ];
  child.stdin.end(messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""));
  const { code, stdout } = await done;
  const replies = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([code, ...replies.map(({ id }) => id)]).toEqual([0, 1, 2]);
  expect(replies[1].result.content[0].text).toContain("# Briefing");
});
