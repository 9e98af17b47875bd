import { createReadStream, statSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { SavedFile } from "../attachments.js";
import { renderPage, type Page } from "../pages/shell.js";
import type { Site } from "../site.js";
import { SAFETY_HEADERS } from "./guard.js";

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string | { path: string };
}

export function textReply(status: number, text: string, type = "text/plain"): Reply {
  return { status, headers: { "content-type": `${type}; charset=utf-8` }, body: text };
}

export function pageReply(site: Site, page: Page, status = 200): Reply {
  return textReply(status, renderPage(site, page), "text/html");
}

export function redirect(location: string): Reply {
  return { status: 303, headers: { location }, body: "" };
}

export function fileReply({ path, type, as }: SavedFile): Reply {
  // A name here would overrule that of the page's link, which knows better what the file was called.
  const disposition = as === "download" ? "attachment" : "inline";
  return {
    status: 200,
    headers: { "content-type": type, "content-disposition": disposition },
    body: { path },
  };
}

/** A browser asks for a video in parts, to seek in it. Any other form of range gets the whole file. */
async function sendFile(response: ServerResponse, path: string): Promise<void> {
  const { size } = statSync(path);
  const [, first, last] = /^bytes=(\d+)-(\d+)?$/.exec(response.req.headers.range ?? "") ?? [];
  const [start, end] = [Number(first), Math.min(Number(last ?? size), size - 1)];
  const isPart = start <= end;
  if (isPart) {
    response.statusCode = 206;
    response.setHeader("content-range", `bytes ${start}-${end}/${size}`);
  }
  response.setHeader("accept-ranges", "bytes").setHeader("content-length", isPart ? end - start + 1 : size);
  await pipeline(createReadStream(path, isPart ? { start, end } : {}), response);
}

export async function send(response: ServerResponse, { status, headers, body }: Reply): Promise<void> {
  response.statusCode = status;
  response.setHeaders(new Map(Object.entries({ ...SAFETY_HEADERS, ...headers })));
  if (typeof body === "string") response.end(body);
  else await sendFile(response, body.path);
}
