import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { openMirror } from "@x/briefing";
import { github, GitHubAccount, githubNormaliser } from "@x/forge-github";
import { httpsTransport } from "@x/forge-http";
import { syncMirror } from "@x/mirror";
import { people, startGitHub } from "@x/test-forge";
import { expect, onTestFinished } from "vitest";
import { createMcpServer } from "../src/index.js";

export const cursorOf = (text) => /\ncursor: (\S+)$/.exec(text)?.[1];

/** An empty project on a test forge. `connect` mirrors it, and connects the official client to a new server. */
export async function setUp() {
  const forge = await startGitHub();
  const root = realpathSync(mkdtempSync(join(tmpdir(), "mcp-test-")));
  onTestFinished(async () => {
    await forge.close();
    rmSync(root, { recursive: true, force: true });
  });
  const project = forge.addProject("acme/widgets");
  const dir = join(root, "mirror");
  const { token, apiUrl, ca, clock } = forge;
  const account = new GitHubAccount({
    token,
    apiUrl,
    clock,
    pacing: false,
    transport: httpsTransport({ ca }),
  });
  async function sync() {
    clock.advance(5000);
    await syncMirror(dir, github("acme/widgets", { account, closed: true }), { clock });
  }

  async function connect(options) {
    await sync();
    const mirrors = [openMirror(dir, [githubNormaliser], { me: [people.maintainer] })];
    const places = { cacheDir: join(root, "cache"), stateDir: join(root, "state") };
    const [ours, theirs] = InMemoryTransport.createLinkedPair();
    await createMcpServer(mirrors, { ...places, ...options })().connect(ours);
    const client = new Client({ name: "test", version: "1" });
    await client.connect(theirs);
    onTestFinished(() => client.close());

    async function result(name, input, isError) {
      const answer = await client.callTool({ name, arguments: input });
      expect(Boolean(answer.isError), answer.content[0].text).toBe(isError);
      return answer.content[0].text;
    }
    const call = (name, input) => result(name, input, false);
    async function pages(name, input, between) {
      const all = [await call(name, input)];
      for (let cursor; (cursor = cursorOf(all.at(-1))); all.push(await call(name, { ...input, cursor })))
        await between?.();
      return all;
    }
    return { client, call, pages, refusal: (name, input) => result(name, input, true) };
  }
  return { project, root, dir, sync, connect };
}
