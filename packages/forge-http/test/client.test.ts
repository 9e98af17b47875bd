import { getEventListeners, once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  checkApiUrl,
  Client,
  httpsTransport,
  nextLink,
  nextPage,
  tokenFromEnvironment,
} from "../src/index.js";
import { PATH, setUp } from "./server.js";

it("gets JSON over one kept-alive connection, and knows the server's time", async () => {
  const { client, server, clock } = await setUp({ server: { gzip: true } });
  const { data, headers } = await client.get(PATH);
  expect([data.full_name, headers["content-encoding"]]).toEqual(["acme/widgets", "gzip"]);
  expect(await client.get(PATH, { etag: headers.etag })).toMatchObject({ status: 304, data: undefined });
  expect([client.requests, server.log.connections, client.now()]).toEqual([2, 1, clock.now()]);
});

it.each([
  ["ERR_HTTP_STATUS", 4, { status: 503 }],
  ["ERR_HTTP_STATUS", 4, { status: 408 }],
  ["ERR_NETWORK", 4, { network: "reset" }],
  ["ERR_NETWORK", 4, { network: "cut" }],
  ["ERR_BAD_BODY", 4, { body: "<html>Sign in</html>" }],
  ["ERR_HTTP_STATUS", 3, { status: 401 }],
  ["ERR_HTTP_STATUS", 1, { status: 404 }],
  ["ERR_HTTP_STATUS", 1, { status: 403 }],
  ["ERR_HTTP_STATUS", 1, { status: 304 }],
  ["ERR_RATE_LIMITED", 1, { status: 429, headers: { "retry-after": "3600" } }],
  ["ERR_RATE_LIMITED", 5, { status: 429, headers: { "retry-after": "1" } }],
])("throws %s after %i attempts at %j", async (code, attempts, fault) => {
  const { client, server } = await setUp();
  server.inject({ ...fault, times: Infinity });
  await expect(client.get(PATH)).rejects.toMatchObject({ code });
  expect(server.log.total).toBe(attempts);
});

it.each([
  [400, "Check the API's address"],
  [503, "Run again later"],
])("names a next step for a %i", async (status, step) => {
  const { client, server } = await setUp();
  server.inject({ status, times: Infinity });
  await expect(client.get(PATH)).rejects.toMatchObject({ hint: expect.stringContaining(step) });
});

it.each(["hang", "stall"])("times out on a %s", async (network) => {
  const { client, server } = await setUp({ https: { timeoutMs: 100 } });
  server.inject({ network, times: Infinity });
  await expect(client.get(PATH)).rejects.toMatchObject({ code: "ERR_TIMEOUT" });
});

it.each([
  ["announced", false, {}],
  ["unannounced", false, { "content-length": null }],
  ["compressed", true, {}],
])("refuses an %s body over the limit, at the first attempt", async (_name, gzip, headers) => {
  const { client, server } = await setUp({ server: { gzip }, https: { maxBytes: 2 ** 20 } });
  server.inject({ headers, body: ["x".repeat(2 ** 21)], times: Infinity });
  await expect(client.get(PATH)).rejects.toThrow(/more than the limit of 1 MiB/);
  expect(server.log.total).toBe(1);
});

it("refuses a certificate that it does not trust, and says what to do", async () => {
  const { connect, server } = await setUp();
  await expect(connect({ transport: httpsTransport() }).get(PATH)).rejects.toMatchObject({
    transient: false,
    hint: expect.stringContaining("NODE_EXTRA_CA_CERTS"),
  });
  expect(server.log.total).toBe(0);
});

it("stops waiting when aborted, and leaves no listener", async () => {
  const stop = new AbortController();
  const { client, server } = await setUp({ signal: stop.signal });
  await client.get(PATH);
  expect(getEventListeners(stop.signal, "abort")).toEqual([]);
  server.inject({ network: "hang", times: Infinity });
  server.beforeRequest = () => stop.abort(new Error("Enough"));
  const outcomes = await Promise.allSettled(Array.from({ length: 6 }, () => client.get(PATH)));
  expect(outcomes.map(({ reason }) => reason.message)).toEqual(Array(6).fill("Enough"));
});

describe("redirects", () => {
  it("are followed within the origin, five times at most", async () => {
    const { client, server } = await setUp();
    server.inject({ status: 301, headers: { location: `/${PATH}` }, times: 5 });
    expect((await client.get("old")).url.pathname).toBe(`/${PATH}`);
    server.inject({ status: 301, headers: { location: "/old" }, times: Infinity });
    await expect(client.get("old")).rejects.toMatchObject({ code: "ERR_LIMIT" });
  });

  it.each([
    ["another port", () => "https://127.0.0.1:1/"],
    ["another name of the host", (port) => `https://localhost:${port}/`],
    ["plain HTTP", (port) => `http://127.0.0.1:${port}/`],
    ["a login", (port) => `https://me:secret@127.0.0.1:${port}/`],
    ["no address", () => "https://["],
  ])("to %s are not", async (_name, location) => {
    const { client, server } = await setUp();
    server.inject({ status: 302, headers: { location: location(new URL(server.origin).port) } });
    await expect(client.get(PATH)).rejects.toMatchObject({ code: "ERR_FOREIGN_ORIGIN" });
    expect(client.requests).toBe(1);
  });
});

describe("secrets", () => {
  it("stay out of errors, even if the server repeats them", async () => {
    const { client, server } = await setUp();
    server.inject({ status: 401, times: Infinity, body: { message: `Unknown: ${server.token}` } });
    await expect(client.get(PATH)).rejects.toThrow(/answered 401 \(Unknown: \[token\]\)/);
  });

  it.each([
    "http://localhost",
    "https://me:secret@localhost",
    "https://localhost/?token=secret",
    "localhost",
  ])("the address %s is refused without being repeated", (address) =>
    expect(() => checkApiUrl(address, { http: "never" })).toThrow(
      /^The API's address must be an https URL[^:]+$/,
    ),
  );

  it("a token is trimmed, and never echoed", () => {
    vi.stubEnv("PASTED", " abc\r\n").stubEnv("SPLIT", "abc\r\nx-evil: secret");
    expect(tokenFromEnvironment("PASTED")).toBe("abc");
    expect(() => tokenFromEnvironment("SPLIT")).toThrow(/^The environment variable SPLIT is empty, or holds/);
    expect(() => tokenFromEnvironment("ghp_secret")).toThrow(/^The environment variable named for the token/);
    vi.unstubAllEnvs();
  });
});

it.each([
  ['<a>; rel="prev", <b?x=1,2>; rel="next"', "b?x=1,2"],
  ["<a>;rel=next", "a"],
  ['<a>; title="x"; REL="last Next"', "a"],
  ['<a>; rel="next-archive"', undefined],
  [undefined, undefined],
])("finds the next page in %s", (link, expected) => expect(nextLink({ link })).toBe(expected));

it("takes only the query from a link that names a back end", async () => {
  const { client, server } = await setUp();
  server.inject({
    headers: { link: '<http://backend.invalid:8080/inner/path?page=2&after=a%3D>; rel="next"' },
  });
  expect(nextPage(await client.get(`${PATH}?page=1`))).toBe(`${server.apiUrl}/${PATH}?page=2&after=a%3D`);
});

it.each([
  ["?per_page=2", undefined, 2, "?per_page=2&page=2"],
  ["?page=7&per_page=2", undefined, 2, "?page=8&per_page=2"],
  ["?per_page=2", undefined, 1, undefined],
  ["", undefined, 30, undefined],
  ["?page=2&per_page=2", '<https://forge.example/x?page=1>; rel="prev"', 2, undefined],
])("takes a full page without Link for one that has a next: %s, %s, %i", (query, link, count, next) => {
  const base = "https://forge.example/x";
  expect(nextPage({ url: new URL(base + query), headers: { link } }, count)).toBe(next && base + next);
});

it("says so when a port speaks plain HTTP", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const client = new Client(`https://127.0.0.1:${server.address().port}`);
  await expect(client.get(PATH)).rejects.toThrow(
    /^127[\d.:]+ does not speak HTTPS: it seems to be a plain HTTP port.$/,
  );
  expect(client.requests).toBe(1);
});

describe("a GraphQL query", () => {
  it("is posted as JSON, and tried only as often as asked", async () => {
    const { client, server } = await setUp();
    const request = {
      query: '# mutation\nquery Q($a: String = "} mutation") { a { b } subscription }',
      variables: { a: "é" },
    };
    server.inject({ status: 200, body: { data: 1 } });
    expect((await client.query("/graphql", request)).data).toEqual({ data: 1 });
    expect(server.log.requests).toMatchObject([{ method: "POST", body: JSON.stringify(request) }]);
    server.inject({ status: 502, headers: { "x-why": "slow" }, times: Infinity });
    const error = await client.query("/graphql", request, { retries: 0 }).catch((reason) => reason);
    expect([error.status, error.headers["x-why"], server.log.total]).toEqual([502, "slow", 2]);
  });

  it.each([
    "mutation { a }",
    "query A { a },mutation B { b }",
    '{ a(b: """ \\""" { """) } subscription { c }',
  ])("is refused unsent if it is %s", async (query) => {
    const { client } = await setUp();
    await expect(client.query("/graphql", { query })).rejects.toMatchObject({ code: "ERR_BAD_ARGUMENT" });
    expect(client.requests).toBe(0);
  });
});
