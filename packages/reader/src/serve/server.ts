import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type Mirror, followSources, withRememberedMe, type Sources } from "@x/briefing";
import { messageOf } from "@x/format";
import { sharedAssets } from "../assets.js";
import { ReaderError } from "../errors.js";
import { projectsOf } from "../site.js";
import { isOwnHost, isOwnOrigin, isSecret, newSecret } from "./guard.js";
import { redirect, send, textReply, type Reply } from "./reply.js";
import { route } from "./routes.js";
import { ShownPages } from "./shown-pages.js";
import type { StorageOptions } from "./context.js";

const MAX_FORM_BYTES = 4096;
const NO_SECRET =
  "This is not the reader's whole address. Use the one that was printed when it started, which is new each time.\n";

export interface ServeOptions extends StorageOptions {
  /** Default: 0, which picks a free one. */
  port?: number;
  /** Called for each page, so that new mirrors and changed settings need no restart. */
  discover?: () => Promise<Sources>;
  clock?: { now(): number };
  /** Stops the server. */
  signal?: AbortSignal;
}

export interface Reader {
  /** Whoever knows it can read the mirrors. */
  url: string;
  /** Leads to `url`, but only once. Give this one to a program, since others can see its arguments. */
  launchUrl: string;
  /** Settles when the server has stopped. */
  closed: Promise<void>;
  close(): Promise<void>;
}

/** Says why a request that knows the secret is refused all the same, if it is. */
function refusalOf(request: IncomingMessage): Reply | undefined {
  const { method, headers } = request;
  if (method === "GET" || method === "HEAD") return undefined;
  if (method !== "POST") return textReply(405, "Only GET, HEAD and POST are answered.\n");
  if (!isOwnOrigin(request)) return textReply(403, "Only the reader's own pages may change anything.\n");
  const isSmall = !headers["transfer-encoding"] && Number(headers["content-length"] ?? 0) <= MAX_FORM_BYTES;
  return isSmall
    ? undefined
    : textReply(413, `A form must state its length, of at most ${MAX_FORM_BYTES} bytes.\n`);
}

function requestHandler(
  firstMirrors: readonly Mirror[],
  root: string,
  launchSecret: string,
  options: ServeOptions,
) {
  const { cacheDir, stateDir, clock = Date } = options;
  const current = followSources(firstMirrors, options.discover);
  const assets = sharedAssets();
  const shownPages = new ShownPages();
  let isLaunched = false;

  return async (request: IncomingMessage): Promise<Reply> => {
    if (!isOwnHost(request)) return textReply(403, "The reader answers only to 127.0.0.1 and localhost.\n");
    const [, first = "", path = "", query] = /^\/([^/?]*)\/?([^?]*)\??(.*)$/s.exec(request.url ?? "") ?? [];
    if (!isLaunched && isSecret(first, launchSecret)) {
      isLaunched = true;
      return redirect(root);
    }
    if (!isSecret(`/${first}/`, root)) return textReply(404, NO_SECRET);
    const refusal = refusalOf(request);
    if (refusal) return refusal;
    const isPost = request.method === "POST";
    const asset = isPost ? undefined : assets.get(path);
    if (asset) return textReply(200, asset.text, asset.type);
    const params = new URLSearchParams(isPost ? await text(request) : query);
    const { mirrors: found, unreadable } = await current();
    const storage = { cacheDir, stateDir, nowMs: clock.now() };
    const mirrors = found.map((mirror) => withRememberedMe(mirror, storage));
    const site = { form: "served", root, projects: projectsOf(mirrors) } as const;
    return route(isPost, { mirrors, unreadable, site, path, params, storage, shownPages });
  };
}

/** Serves mirrors on loopback, below a random path, until it is closed. */
export async function serve(mirrors: readonly Mirror[], options: ServeOptions = {}): Promise<Reader> {
  const { port = 0, signal } = options;
  signal?.throwIfAborted();
  const [root, launchSecret] = [`/${newSecret()}/`, newSecret()];
  const answer = requestHandler(mirrors, root, launchSecret, options);
  const server = createServer((request, response) => {
    answer(request)
      .then((reply) => send(response, reply))
      .catch(() => response.destroy());
  });
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const hint = "Choose another port, or 0 for any that is free.";
    throw new ReaderError("ERR_PORT_UNAVAILABLE", `Port ${port} cannot be used: ${messageOf(error)}`, hint);
  }
  const closed = new Promise<void>((resolve) => server.once("close", resolve));
  const close = (): Promise<void> => {
    server.close().closeAllConnections();
    return closed;
  };
  signal?.addEventListener("abort", () => void close(), { once: true });
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url: origin + root, launchUrl: `${origin}/${launchSecret}`, closed, close };
}
