import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { people } from "@x/test-forge";
import { duration, median, timeMs } from "../measure.js";
import type { Result } from "../result.js";
import { BIN } from "../sync/command.js";

const CALLS: [words: string, tool: string, input: Record<string, unknown>][] = [
  ["`brief`", "brief", {}],
  ["`list`, filtered and sorted", "list", { label: "bug", sort: "comments" }],
  ["`search` for a rare word", "search", { query: "baceko" }],
  ["`search` for a word in most items", "search", { query: "cache" }],
  ["`show`", "show", { item: 10_001 }],
  ["`diff`", "diff", { item: 10_001 }],
];

function result(words: string, samples: number[], targetMs: number): Result {
  const ms = median(samples);
  const figure = duration(ms);
  return {
    case: `\`mcp\`, 10,000 items: ${words}`,
    ours: figure,
    baseline: "",
    figure,
    target: `${targetMs} ms`,
    met: ms <= targetMs,
  };
}

async function call(client: Client, name: string, input: Record<string, unknown>): Promise<void> {
  const { isError } = await client.callTool({ name, arguments: input });
  if (isError) throw new Error(`The tool ${name} failed.`);
}

/** Through the official client, on a mirror whose caches below `home` are warm. */
export async function measureMcp(dir: string, home: string): Promise<Result[]> {
  const args = [BIN, "mcp", dir, "--me", people.maintainer];
  const results = [];
  for (const [words, name, input] of CALLS) {
    const first: number[] = [];
    const later: number[] = [];
    for (let start = 0; start < 3; start++) {
      const client = new Client({ name: "benchmark", version: "1" });
      const transport = new StdioClientTransport({ command: process.execPath, args, env: { HOME: home } });
      first.push(await timeMs(() => client.connect(transport).then(() => call(client, name, input))));
      for (let round = 0; round < 7; round++) later.push(await timeMs(() => call(client, name, input)));
      await client.close();
    }
    results.push(result(`start and a first ${words}`, first, 500), result(`a later ${words}`, later, 50));
  }
  return results;
}
