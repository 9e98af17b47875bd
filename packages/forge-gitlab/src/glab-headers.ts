// `glab config get` gives neither the `custom_headers` that a gateway may need, nor a renewed OAuth token.
// So glab is asked to send one request to a port of ours on loopback, and shows both in doing so.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { apiArguments, runGlab, type GlabProgram } from "./glab-program.js";
import { checkLoggedIn } from "./glab.js";

/** These describe glab's request, and not its login. */
const OF_THE_REQUEST = /^(host|user-agent|accept(-encoding)?|connection|content-(type|length))$/;

/** The headers with which glab logs in, with names in lower case. Undefined if it sent no request. */
export async function readLoginHeaders(
  program: GlabProgram,
  signal?: AbortSignal,
): Promise<Record<string, string> | undefined> {
  const path = `/${randomUUID()}`;
  let login: Record<string, string> | undefined;
  const server = createServer(({ url, headers }, response) => {
    const kept = Object.entries(headers).filter(([name]) => !OF_THE_REQUEST.test(name));
    if (url === path) login ??= Object.fromEntries(kept.map(([name, value]) => [name, String(value)]));
    response.writeHead(204).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
    const { stderr } = await runGlab(program, apiArguments(program, address), signal);
    if (!login) checkLoggedIn(program.host, stderr);
    return login;
  } finally {
    server.close().closeAllConnections();
  }
}
