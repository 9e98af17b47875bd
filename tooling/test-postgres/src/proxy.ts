import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/**
 * What becomes of a message from the client:
 * - "lose it": the connection is cut, and the server gets nothing.
 * - "lose the answer": the server carries it out, and the connection is cut when it has answered.
 * - "delay it": the client's connection is cut, and the server gets the message at `deliver()`.
 * - "go silent": the server carries it out, and nothing more passes on that connection.
 */
type Fault = "lose it" | "lose the answer" | "delay it" | "go silent";

export interface Proxy {
  url: string;
  /** How many times clients have sent something. */
  messages: number;
  /** Asked about each message from a client. */
  fault: (message: string) => Fault | undefined;
  /** Sends the delayed messages, and resolves once the server has answered them. */
  deliver(): Promise<void>;
  cutAll(): void;
  close(): void;
}

/** The last message of each of the server's answers. */
const READY_FOR_QUERY = Buffer.from("Z\0\0\0\x05");

/** Stands between clients and a server on loopback, as an unreliable network does. */
export async function startProxy(target: string): Promise<Proxy> {
  const url = new URL(target);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  const delayed: (() => Promise<unknown>)[] = [];

  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: "127.0.0.1", noDelay: true });
    let fault: Fault | undefined;
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on("error", () => undefined).on("close", () => sockets.delete(socket));
    }
    client.on("close", () => fault === "delay it" || fault === "go silent" || upstream.destroy());
    upstream.on("close", () => client.end());
    client.on("data", (message) => {
      if (fault) return;
      proxy.messages++;
      fault = proxy.fault(message.toString());
      if (fault === "lose it" || fault === "delay it") client.destroy();
      else upstream.write(message);
      if (fault === "delay it") delayed.push(() => once(upstream.end(message), "close"));
    });
    upstream.on("data", (answer) => {
      if (!fault) client.write(answer);
      else if (fault === "lose the answer" && answer.includes(READY_FOR_QUERY)) client.destroy();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  url.port = String((server.address() as AddressInfo).port);

  const proxy: Proxy = {
    url: url.href,
    messages: 0,
    fault: () => undefined,
    async deliver() {
      for (const send of delayed.splice(0)) await send();
    },
    cutAll() {
      for (const socket of sockets) socket.destroy();
    },
    close() {
      server.close();
      proxy.cutAll();
    },
  };
  return proxy;
}
