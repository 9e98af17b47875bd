import { randomUUID } from "node:crypto";
import type { ForgeRequest, Reply } from "./exchange.js";

/** The whole file, or its end if the request asks for that. */
export function fileReply({ headers }: ForgeRequest, content: string | Buffer): Reply {
  const [body, type] = [Buffer.from(content), { "content-type": "application/octet-stream" }];
  const from = Number(/^bytes=(\d+)-$/.exec(headers.range ?? "")?.[1]);
  if (Number.isNaN(from)) return { status: 200, headers: type, body };
  if (from >= body.length)
    return { status: 416, headers: { "content-range": `bytes */${body.length}` }, body: "" };
  const range = `bytes ${from}-${body.length - 1}/${body.length}`;
  return { status: 206, headers: { ...type, "content-range": range }, body: body.subarray(from) };
}

/** Object storage, to which a forge sends a download. It is the same server under another name. */
export class Storage {
  readonly #files = new Map<string, string | Buffer>();
  readonly #server: { origin: string };

  constructor(server: { origin: string }) {
    this.#server = server;
  }

  addressOf(content: string | Buffer): string {
    const path = `/storage/${randomUUID()}`;
    this.#files.set(path, content);
    return this.#server.origin.replace("127.0.0.1", "localhost") + path;
  }

  redirectTo(content: string | Buffer): Reply {
    return { status: 302, headers: { location: this.addressOf(content) }, body: "" };
  }

  /** An address is signed, so a login beside it is refused. */
  answer(request: ForgeRequest): Reply | undefined {
    const content = this.#files.get(request.path);
    if (content === undefined) return undefined;
    return request.headers.authorization
      ? { status: 400, headers: {}, body: "Only one auth mechanism allowed" }
      : fileReply(request, content);
  }
}
