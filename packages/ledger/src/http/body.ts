import { hash } from "node:crypto";

/** The whole body, or undefined as soon as it proves longer than `maxBytes`. */
export async function readBody({ body }: Request | Response, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling a request's body would close the connection before the refusal is sent.
  for await (const chunk of (body?.values({ preventCancel: true }) ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A client draws a new boundary each time that it sends a form, so the boundary is left out. */
export function hashBody(body: Buffer, contentType: string | null): string {
  const boundary = /^multipart\/.*?;\s*boundary="?([^";]+)/i.exec(contentType ?? "")?.[1];
  const content = boundary ? JSON.stringify(body.toString("latin1").split(`--${boundary}`)) : body;
  return hash("sha256", content, "base64url");
}
