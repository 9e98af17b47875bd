// How git reaches a project that is restored into, and the upload of its LFS files.
import { isOnOrigin } from "../address.js";
import { HttpError } from "../errors.js";
import type { GitRemote, GitServer, LfsObject } from "../git.js";
import { answersIn, headersFor, LFS_TYPE, type LfsAnswer } from "../lfs.js";
import { asJson, asUpload, sendOnce, type Channel, type LocalFile } from "./request.js";

const OBJECTS_PER_BATCH = 100;

export class WritableGit {
  readonly #server: GitServer;
  readonly #name: string;
  readonly #channel: Channel;

  constructor(server: GitServer, name: string, channel: Channel) {
    this.#server = server;
    this.#name = name;
    this.#channel = channel;
  }

  remote(repository: "code" | "wiki"): Promise<GitRemote> {
    return this.#server.remote(`${this.#name}${repository === "wiki" ? ".wiki" : ""}.git`);
  }

  async lackingLfs(objects: readonly LfsObject[]): Promise<string[]> {
    const present = new Set<unknown>();
    for (let from = 0; from < objects.length; from += OBJECTS_PER_BATCH) {
      const answers = await this.#batch("download", objects.slice(from, from + OBJECTS_PER_BATCH));
      for (const answer of answers) if (answer?.actions?.download) present.add(answer.oid);
    }
    return objects.flatMap(({ oid }) => (present.has(oid) ? [] : oid));
  }

  async uploadLfs(file: LocalFile): Promise<void> {
    const object = { oid: file.name, size: file.bytes };
    const [answer] = await this.#batch("upload", [object]);
    const { url: own } = await this.remote("code");
    if (!answer || answer.error) {
      const status = Number(answer?.error?.code) || 422;
      throw new HttpError("ERR_HTTP_STATUS", `The server answered ${status} for this LFS file.`, { status });
    }
    const { upload, verify } = answer.actions ?? {};
    const steps = [
      ["PUT", upload, asUpload(file)],
      ["POST", verify, asJson(object, LFS_TYPE)],
    ] as const;
    for (const [method, action, content] of steps) {
      if (!action) continue;
      const url = URL.parse(String(action.href));
      if (!url || !(url.protocol === "https:" || isOnOrigin(url, new URL(own).origin)))
        throw new HttpError("ERR_FOREIGN_ORIGIN", "The server named an unsafe address for an LFS file.");
      const headers = headersFor(action);
      delete headers["transfer-encoding"];
      await sendOnce(this.#channel, method, url, headers, content).catch((error: unknown) => {
        // Storage may confirm in any words.
        if (!(error instanceof HttpError && error.code === "ERR_BAD_BODY")) throw error;
      });
    }
  }

  async #batch(operation: string, objects: readonly LfsObject[]): Promise<(LfsAnswer | null)[]> {
    const { url, headers } = await this.remote("code");
    const batch = await sendOnce(
      this.#channel,
      "POST",
      new URL(`${url}/info/lfs/objects/batch`),
      { ...headers, accept: LFS_TYPE },
      asJson({ operation, transfers: ["basic"], objects }, LFS_TYPE),
    );
    return answersIn(batch);
  }
}
