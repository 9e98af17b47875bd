import { execFile } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { RequestCoordinator } from "../src/index.js";

async function stateAfter(execute) {
  const coordinator = new RequestCoordinator();
  await coordinator.run("a", {}, execute).catch(() => undefined);
  return coordinator.get("a").state;
}

const stateFor = (error) => stateAfter(() => Promise.reject(error));
const error = (message, members) => Object.assign(new Error(message), members);
const reset = () => error("", { code: "ECONNRESET" });

async function listen(onRequest) {
  const server = createServer((socket) =>
    socket.on("error", () => undefined).once("data", () => onRequest(socket)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}

describe.each([
  ["fetch", (url, signal) => fetch(url, { method: "POST", signal }).then((response) => response.text())],
  [
    "node:http",
    (url, signal) =>
      once(http.request(url, { method: "POST", signal }).end(), "response").then(([response]) =>
        text(response),
      ),
  ],
])("a request with %s", (_, post) => {
  it.each([
    ["is reset", (socket) => socket.resetAndDestroy()],
    ["is closed", (socket) => socket.end()],
    ["gets half an answer", (socket) => socket.end("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{")],
    ["gets an answer that is not HTTP", (socket) => socket.end("paid\r\n\r\n")],
    ["is aborted", (_, controller) => controller.abort()],
  ])("is UNKNOWN if it %s", async (_, misbehave) => {
    const controller = new AbortController();
    const { url } = await listen((socket) => misbehave(socket, controller));
    expect(await stateAfter(() => post(url, controller.signal))).toBe("UNKNOWN");
  });

  it("is UNKNOWN if it times out", async () => {
    const { url } = await listen(() => undefined);
    expect(await stateAfter(() => post(url, AbortSignal.timeout(20)))).toBe("UNKNOWN");
  });

  it("has FAILED if the connection is refused", async () => {
    const { server, url } = await listen(() => undefined);
    await once(server.close(), "close");
    expect(await stateAfter(() => post(url))).toBe("FAILED");
  });
});

it("is UNKNOWN if a command is killed at its timeout", async () => {
  expect(await stateAfter(() => promisify(execFile)("sleep", ["30"], { timeout: 10 }))).toBe("UNKNOWN");
});

it.each([
  ["undici", error("Headers Timeout Error", { code: "UND_ERR_HEADERS_TIMEOUT" })],
  ["axios, a timeout", error("", { code: "ECONNABORTED" })],
  ["axios, an abort", error("canceled", { code: "ERR_CANCELED" })],
  ["axios, half an answer", error("stream has been aborted", { code: "ERR_BAD_RESPONSE" })],
  ["got, a gateway's timeout", error("", { response: { statusCode: 504 } })],
  ["ky", error("Request timed out: POST /", { name: "TimeoutError" })],
  ["Stripe", error("An error occurred with our connection to Stripe.", { detail: reset() })],
  ["pg, a timeout", error("Query read timeout")],
  ["pg, a closed connection", error("Connection terminated unexpectedly")],
  ["mysql2", error("", { code: "PROTOCOL_CONNECTION_LOST" })],
  ["ioredis, a timeout", error("Command timed out")],
  ["ioredis, a closed connection", error("Connection is closed.")],
  ["redis", new (class SocketTimeoutError extends Error {})()],
  ["MongoDB", error("", { name: "MongoNetworkError" })],
  ["gRPC", error("4 DEADLINE_EXCEEDED: Deadline exceeded after 0.4s", { code: 4 })],
  ["a timer of the user's", error("Request timed out after 5000 ms")],
  ["a wrapper that kept the text", error("Charge failed: socket hang up")],
  ["a cause's cause", new Error("a", { cause: new Error("b", { cause: reset() }) })],
  ["an AggregateError", new Error("a", { cause: new AggregateError([error("no"), reset()]) })],
  ["a marked cause", new Error("a", { cause: error("b", { outcomeUnknown: true }) })],
  ["both marks", error("a", { outcomeUnknown: true, notExecuted: true })],
])("takes the error of %s for UNKNOWN", async (_, thrown) => {
  expect(await stateFor(thrown)).toBe("UNKNOWN");
});

const circular = error("Declined");
circular.cause = circular;

it.each([
  ["an override", Object.assign(reset(), { outcomeUnknown: false })],
  ["an override around a reset", error("a", { cause: reset(), outcomeUnknown: false })],
  ["a refusal by the server", error("Request failed with status code 402", { response: { status: 402 } })],
  [
    "a statement that was rolled back",
    error("canceling statement due to statement timeout", { code: "57014" }),
  ],
  ["a message about a setting", error("timeout must be a number")],
  ["a cause that was not executed", new Error("a", { cause: error("b", { notExecuted: true }) })],
  ["its own cause", circular],
])("takes %s for FAILED", async (_, thrown) => {
  expect(await stateFor(thrown)).toBe("FAILED");
});
