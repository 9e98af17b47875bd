import { hash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "@x/mirror";
import { readBytes, unlessMissing } from "@x/format";
import { HISTORY, readLooseHead } from "./tip.js";
import type { Destination } from "./destination.js";

const SHA_256_LENGTH = 64;
const OUTBOXES = `${HISTORY}/outbox`;

/** For each destination that the mirror has had, the newest commit that was handed over to be pushed. */
export function outboxHeads(dir: string): string[] {
  const names = unlessMissing(() => readdirSync(join(dir, OUTBOXES))) ?? [];
  return names.flatMap((name) => readLooseHead(join(dir, OUTBOXES, name)) ?? []);
}

/**
 * Puts a commit that may be pushed into the outbox for one destination, and gives that repository.
 *
 * A push daemon sends whatever reaches its branch, from any process. On the history itself, it would send
 * a commit that another run made from private data. So each destination has a repository of its own that
 * borrows the history's objects, and whose branch moves only here, after the privacy check.
 */
export async function fillOutbox(
  store: Store,
  { shown, branch }: Destination,
  head: string,
): Promise<string> {
  const outbox = `${OUTBOXES}/${hash("sha256", `${shown} ${branch}`).slice(0, 16)}`;
  const format = head.length === SHA_256_LENGTH ? "sha256" : "sha1";
  const files = {
    config: `[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = ${format}\n`,
    HEAD: `ref: refs/heads/${branch}\n`,
    "objects/info/alternates": "../../../objects\n",
  };
  await Promise.all(
    Object.entries(files).map(([name, text]) => store.put(`${outbox}/${name}`, Buffer.from(text))),
  );
  const shallow = readBytes(join(store.dir, HISTORY, "shallow"));
  if (shallow) await store.put(`${outbox}/shallow`, shallow);
  await store.put(`${outbox}/refs/heads/${branch}`, Buffer.from(`${head}\n`));
  return join(store.dir, outbox);
}
