import { once } from "node:events";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { ForgeClock, startGitHub, startGitLab } from "../src/index.js";

const starters = { github: startGitHub, gitlab: startGitLab };

/** A forge with a frozen clock and one project, and a bare client that is logged in by default. */
export async function setUp(provider, options = {}) {
  const forge = await starters[provider]({
    clock: new ForgeClock().freeze("2026-05-04T10:00:00Z"),
    ...options,
  });
  onTestFinished(() => forge.close());
  const project = forge.addProject("acme/widgets");
  const base = provider === "github" ? "/repos/acme/widgets" : "/projects/acme%2Fwidgets";

  const send = async (path, { token = forge.token, headers = {}, ...rest } = {}) => {
    const url = path.startsWith("https:") ? path : forge.apiUrl + path;
    const all = { "user-agent": "test", ...(token && { authorization: `Bearer ${token}` }), ...headers };
    const [response] = await once(request(url, { ca: forge.ca, headers: all, ...rest }).end(), "response");
    return response;
  };
  const get = async (path, init) => {
    const response = await send(path, init);
    const body = await text(response);
    const { statusCode: status, headers } = response;
    const next = /<([^>]+)>; rel="next"/.exec(headers.link ?? "")?.[1];
    return {
      status,
      headers,
      body,
      next,
      json: headers["content-type"]?.includes("json") && JSON.parse(body),
    };
  };
  const walk = async (path) => {
    const pages = [];
    for (let next = path; next;) {
      const page = await get(next);
      pages.push(page.json);
      next = page.next;
    }
    return pages;
  };
  return { forge, project, base, send, get, walk };
}
