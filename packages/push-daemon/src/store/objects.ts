import { createHash, type Hash } from "node:crypto";
import { TransactionError } from "../errors.js";
import { BatchProcess } from "../git/batch-process.js";
import type { HashName, RepositoryInfo } from "../git/repository-info.js";

export type ObjectType = "commit" | "tree" | "blob";

/** An object's id, one character to a byte: half the size of hex, and the form that trees hold. */
export type Oid = string;

export const toHex = (oid: Oid): string => Buffer.from(oid, "latin1").toString("hex");
export const fromHex = (hex: string): Oid => Buffer.from(hex, "hex").toString("latin1");

/** Feed it the object's content, and its `"binary"` digest is the id. */
export function objectHash(hash: HashName, type: ObjectType, size: number): Hash {
  return createHash(hash).update(`${type} ${size}\0`);
}

interface Tip {
  commit: string;
  tree: Oid;
}

/** Reads what the repository already holds. */
export class ObjectReader extends BatchProcess {
  constructor(repo: RepositoryInfo) {
    // Without these limits, git would map whole packs and load whole blobs into memory.
    super(
      repo,
      ["cat-file", "--batch"],
      [
        ["core.packedGitWindowSize", "16m"],
        ["core.packedGitLimit", "128m"],
        ["core.bigFileThreshold", "16m"],
      ],
    );
  }

  #find(name: string): Promise<{ hex: string; content: Buffer } | undefined> {
    return this.request(`${name}\n`, async (reply) => {
      const [hex = "", , size] = (await reply.line()).split(" ");
      if (size === undefined) return undefined;
      return { hex, content: (await reply.bytes(Number(size) + 1)).subarray(0, -1) };
    });
  }

  async read(oid: Oid): Promise<Buffer> {
    const found = await this.#find(toHex(oid));
    if (found) return found.content;
    throw new TransactionError(
      "git_failed",
      `The repository lacks object ${toHex(oid)}. Run "git fsck" in it.`,
    );
  }

  async tip(ref: string): Promise<Tip | undefined> {
    const found = await this.#find(ref);
    if (!found) return undefined;
    const { hex, content } = found;
    return { commit: hex, tree: fromHex(content.toString("latin1", "tree ".length, content.indexOf("\n"))) };
  }
}
