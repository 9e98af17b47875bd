import { ForgeClock, startGitHub } from "@x/test-forge";
import { onTestFinished } from "vitest";
import { Client, httpsTransport, Limiter } from "../src/index.js";

export const PATH = "repos/acme/widgets";

/** A server on loopback, and a client for it whose waits take no time. */
export async function setUp({ server: serverOptions, limiter: limiterOptions, https, ...options } = {}) {
  const clock = new ForgeClock().freeze("2026-03-02T09:00:00Z");
  const server = await startGitHub({ clock, ...serverOptions });
  onTestFinished(() => server.close());
  server.addProject();
  const connect = (overrides) =>
    new Client(server.apiUrl, {
      token: server.token,
      limiter: new Limiter({ clock, ...limiterOptions }),
      transport: httpsTransport({ ca: server.ca, ...https }),
      ...options,
      ...overrides,
    });
  return { server, clock, connect, client: connect() };
}
