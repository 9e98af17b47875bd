import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { at, defer, git } from "./git.js";

/** git-http-backend, run as the CGI program that it is. */
async function backend(request, response) {
  const url = new URL(request.url, "http://127.0.0.1");
  const cgi = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      ...process.env,
      GIT_PROJECT_ROOT: at(),
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"],
      REQUEST_METHOD: request.method,
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    },
  });
  const closed = once(cgi, "close");
  request.pipe(cgi.stdin.on("error", () => undefined));
  request.on("error", () => cgi.stdin.end());
  const output = Buffer.concat(await cgi.stdout.toArray());
  await closed;
  const end = output.indexOf("\r\n\r\n");
  const lines = output.toString("latin1", 0, end).split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
}

/** Serves a bare repository on loopback. `intercept` may take a request over, by returning true. */
export async function serve(gitDir, login?) {
  git(gitDir, "config", "http.receivepack", "true");
  const sockets = new Set();
  const state = { intercept: undefined, logins: [], sockets, url: "", as: undefined, close: undefined };
  const server = createServer((request, response) => {
    const given = Buffer.from(request.headers.authorization?.slice(6) ?? "", "base64").toString();
    if (given) state.logins.push(given);
    if (login && given !== login) response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
    else if (!state.intercept?.(request, response)) void backend(request, response);
  });
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  state.url = `http://127.0.0.1:${server.address().port}/${gitDir.split("/").at(-1)}`;
  state.as = (userinfo) => state.url.replace("//", `//${userinfo}@`);
  state.close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  defer(state.close);
  return state;
}

export const answer =
  (status, body = "") =>
  (_request, response) =>
    response.writeHead(status, { "Content-Type": "text/plain" }).end(body);
