import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import {
  createServer as createPlainServer,
  STATUS_CODES,
  type IncomingMessage,
  type ServerResponse,
} from "node:http";
import { createServer, Server as TlsServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { ForgeClock } from "../clock.js";
import { loopbackCertificate } from "./certificate.js";
import { jsonReply, type ForgeRequest, type Reply } from "./exchange.js";
import { Faults, type Fault, type InjectedFault } from "./faults.js";
import { RequestLog, type LoggedRequest } from "./request-log.js";
import { Storage } from "./storage.js";

export interface ServerOptions {
  /** Default: a clock of its own, following real time. */
  clock?: ForgeClock;
  latencyMs?: number;
  /** Speak plain HTTP, as a Gitea does when it is first installed. */
  http?: boolean;
  /** Demand a client certificate in the handshake, of at most this version of TLS. */
  clientCertificate?: "TLSv1.2" | "TLSv1.3";
  /** Compress for clients that ask. Default: false. */
  gzip?: boolean;
  /** False keeps only the log's counters, for very long runs. */
  keepRequests?: boolean;
}

/** HTTPS on loopback, with everything that a test may observe or disturb on the way to `answer`. */
export abstract class ForgeServer {
  readonly clock: ForgeClock;
  readonly log = new RequestLog();
  readonly storage = new Storage(this);
  /** Real time between working out an answer and sending it. */
  latencyMs: number;
  /** Awaited before each request is answered. If it throws, so does `close`. */
  beforeRequest: ((request: ForgeRequest) => unknown) | undefined;
  /** `127.0.0.1:port` */
  host = "";
  ca = "";
  caFile = "";
  /** The files of a client certificate that this server accepts. They exist if it demands one. */
  clientFiles = { clientCert: "", clientKey: "" };
  /** A temporary directory that `close` removes. */
  scratchDir = "";

  readonly #options: ServerOptions;
  readonly #faults = new Faults();
  readonly #sockets = new Set<Socket>();
  readonly #server;
  readonly #errors: unknown[] = [];

  constructor(options: ServerOptions) {
    this.#options = options;
    const keptAlive = { keepAliveTimeout: 120_000 };
    this.#server = options.http
      ? createPlainServer(keptAlive)
      : createServer({ ...keptAlive, requestCert: options.clientCertificate !== undefined });
    this.clock = options.clock ?? new ForgeClock();
    this.latencyMs = options.latencyMs ?? 0;
  }

  protected abstract answer(request: ForgeRequest): Reply;

  get origin(): string {
    return `${this.#options.http ? "http" : "https"}://${this.host}`;
  }

  inject(fault: Fault): InjectedFault {
    return this.#faults.add(fault);
  }

  clearFaults(): void {
    this.#faults.clear();
  }

  async listen(): Promise<this> {
    const { ca, cert, key, client } = await loopbackCertificate();
    this.ca = ca;
    this.scratchDir = await mkdtemp(join(tmpdir(), "test-forge-"));
    this.caFile = join(this.scratchDir, "ca.pem");
    await writeFile(this.caFile, ca);
    const maxVersion = this.#options.clientCertificate;
    if (maxVersion) {
      this.clientFiles = {
        clientCert: join(this.scratchDir, "client.pem"),
        clientKey: join(this.scratchDir, "client.key"),
      };
      await writeFile(this.clientFiles.clientCert, client.cert);
      await writeFile(this.clientFiles.clientKey, client.key);
    }
    if (this.#server instanceof TlsServer) this.#server.setSecureContext({ ca, cert, key, maxVersion });
    this.#server
      .on("connection", (socket: Socket) => {
        this.#sockets.add(socket.once("close", () => this.#sockets.delete(socket)));
      })
      .on("secureConnection", () => this.log.connections++)
      .on("request", (incoming: IncomingMessage, response: ServerResponse) => {
        this.#serve(incoming, response).catch((error: unknown) => {
          this.#errors.push(error);
          response.destroy();
        });
      })
      .listen(0, "127.0.0.1");
    await once(this.#server, "listening");
    this.host = `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  /** Rethrows the first error of a hook or route, which a client's retry would otherwise hide. */
  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    for (const socket of this.#sockets) socket.destroy();
    await closed;
    await rm(this.scratchDir, { recursive: true, force: true });
    if (this.#errors.length > 0) throw this.#errors.splice(0)[0];
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = this.#record(incoming, response);
    if (request.method !== "GET") request.body = (request.bytes = await buffer(incoming)).toString();
    await this.beforeRequest?.(request);
    const fault = this.#faults.take(request) ?? {};
    if (fault.network === "hang") return;
    if (fault.network === "reset") return void response.destroy();

    const reply = this.#reply(request, fault);
    request.status = reply.status;
    request.charged = reply.charged ?? false;
    if (request.charged) this.log.charged++;
    const headers: Record<string, string | null> = {
      date: new Date(this.clock.now()).toUTCString(),
      ...reply.headers,
    };
    let body: Buffer = Buffer.from(reply.body);
    if (this.#options.gzip && body.length > 0 && request.headers["accept-encoding"]?.includes("gzip")) {
      body = gzipSync(body, { level: 1 });
      headers["content-encoding"] = "gzip";
    }
    if (reply.status !== 304) headers["content-length"] = String(body.length);
    const delayMs = this.latencyMs + (fault.delayMs ?? 0);
    if (delayMs > 0) await setTimeout(delayMs, undefined, { ref: false });

    response.statusCode = reply.status;
    for (const [name, value] of Object.entries({ ...headers, ...fault.headers })) {
      if (value === null) response.removeHeader(name);
      else response.setHeader(name, value);
    }
    if (fault.network === undefined) return void response.end(body);
    response.write(body.subarray(0, body.length >> 1), () => {
      if (fault.network === "cut") response.destroy();
    });
  }

  #reply(request: ForgeRequest, { status, body }: Fault): Reply {
    const reply =
      status === undefined
        ? (this.storage.answer(request) ?? this.answer(request))
        : jsonReply({ message: `${status} ${STATUS_CODES[status] ?? ""}` }, status);
    if (body === undefined) return reply;
    if (typeof body !== "string") return { ...reply, body: JSON.stringify(body) };
    const type = body.startsWith("<") ? "text/html" : "text/plain";
    return { ...reply, body, headers: status === undefined ? reply.headers : { "content-type": type } };
  }

  #record({ method = "GET", url = "/", headers }: IncomingMessage, response: ServerResponse): LoggedRequest {
    const { pathname: path, searchParams: query } = new URL(`https://forge${url}`);
    const request = {
      method,
      url,
      path,
      query,
      headers,
      body: "",
      bytes: Buffer.alloc(0),
      at: this.clock.now(),
      status: 0,
      charged: false,
    };
    const { log } = this;
    if (this.#options.keepRequests !== false) log.requests.push(request);
    log.total++;
    log.peakConcurrency = Math.max(log.peakConcurrency, ++log.inFlight);
    response.once("close", () => log.inFlight--);
    return request;
  }
}
