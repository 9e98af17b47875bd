// Who may ask. Other users of this machine can reach the port, and so can any web page in the user's browser.
import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { POLICY } from "../pages/shell.js";

export const SAFETY_HEADERS = {
  "content-security-policy": `${POLICY}; frame-ancestors 'none'`,
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cache-control": "no-store",
};

export function newSecret(): string {
  return randomBytes(16).toString("hex");
}

export function isSecret(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** A web page can point a name of its own at loopback, and would then be allowed to read the answers. */
export function isOwnHost({ headers, socket }: IncomingMessage): boolean {
  const port = socket.localPort === 80 ? "" : `:${socket.localPort ?? ""}`;
  return [`127.0.0.1${port}`, `localhost${port}`].includes(headers.host?.toLowerCase() ?? "");
}

export function isOwnOrigin({ headers }: IncomingMessage): boolean {
  // Our pages send no referrer, and for that reason a browser calls their origin "null".
  if (headers.origin === "null") return headers["sec-fetch-site"] === "same-origin";
  return headers.origin === `http://${headers.host ?? ""}`;
}
