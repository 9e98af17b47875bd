import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { openMirror } from "@x/briefing";
import { people } from "@x/test-forge";
import { NORMALISERS, setUpMirror } from "@x/test-mirror";
import { expect, onTestFinished } from "vitest";
import { createMcpServer } from "../src/index.js";

export const cursorOf = (text) => /\ncursor: (\S+)$/.exec(text)?.[1];

/** An empty project on a test forge. `connect` mirrors it, and connects the official client to a new server. */
export async function setUp(provider = "github") {
  const world = await setUpMirror(provider);

  async function connect({ syncs = true, ...options } = {}) {
    if (syncs) await world.sync();
    const mirrors = [openMirror(world.dir, NORMALISERS, { me: [people.maintainer] })];
    const [ours, theirs] = InMemoryTransport.createLinkedPair();
    await createMcpServer(mirrors, { ...world.storage, ...options })().connect(ours);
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
  return { ...world, connect };
}
