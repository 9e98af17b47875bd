// The wrong answers. Each lasts until it is removed. `cause` is what a gap's reason must say of it.
import { httpsTransport } from "@x/forge-http";
import { isLaterPage, routeOf, rowsIn, SMALL_PAGE } from "./routes.js";

const MISSHAPEN = /did not answer with|holds no data|lacks|empty list|without a proper|is no /;
const WENT_WRONG =
  "Something went wrong while executing your query. Please include `A1:B2` when reporting this.";

const status = (code, cause = new RegExp(code)) => ({ name: `${code}`, served: { status: code }, cause });
const answer = (body, more) => ({ name: body, served: { status: 200, body }, cause: MISSHAPEN, ...more });
const secondPage = (code) => ({
  ...status(code),
  name: `${code} on the second page`,
  onlyLaterPages: true,
  appliesTo: (route) => route.isPaged,
});
const inGraphQL = (name, more) => ({ name, appliesTo: (route) => route.isGraphQL, ...more });

export const FAULTS = [
  status(401),
  status(403, /403|permission/),
  status(404),
  status(422),
  status(500),
  { name: "a timeout", served: { network: "hang" }, cause: /did not answer .* within/ },
  { name: "a cut body", served: { network: "cut" }, cause: /cut short/ },
  answer("<html>Sign in</html>", { cause: /not whole JSON|HTML|did not answer with a diff/ }),
  answer("[]", { isEmpty: true }),
  answer("{}"),
  // Go writes an empty list as null.
  answer("null", { isEmpty: "on Forgejo" }),
  {
    name: "a null row",
    appliesTo: (route) => route.mostRows > 0,
    cause: /blank row|lacks/,
    edit(json) {
      const rows = rowsIn(json);
      if (rows?.length) rows[rows.length >> 1] = null;
    },
  },
  secondPage(500),
  secondPage(422),
  inGraphQL("errors without data", {
    served: { status: 200, body: { data: null, errors: [{ message: WENT_WRONG }] } },
    cause: /Something went wrong/,
  }),
  inGraphQL("errors with data", {
    cause: /The service is busy/,
    edit(json) {
      const [name] = Object.keys(json.data);
      const path = name === "nodes" ? [name, 0] : [name];
      if (name === "nodes") json.data.nodes[0] = null;
      else json.data[name] = null;
      json.errors = [{ type: "SERVICE_UNAVAILABLE", message: "The service is busy.", path }];
    },
  }),
];

/** Spoils one route until `remove` is called. Syncs must use the `transport` that it gives. */
export function spoil(server, transport, route, fault) {
  const urlOf = (request) => new URL(request.url, server.origin);
  const isSpoiled = (url, body) =>
    routeOf(url, body) === route.name && (!fault.onlyLaterPages || isLaterPage(url, body));
  const match = (request) => isSpoiled(urlOf(request), request.body);
  if (fault.served) server.inject({ ...fault.served, match, times: Infinity });

  const { maxItems } = server.options;
  // A Forgejo server tells its limit on pages, and the other forges just cut them.
  if (fault.onlyLaterPages && maxItems) server.options.maxItems = SMALL_PAGE;
  server.beforeRequest = (request) => {
    if (fault.onlyLaterPages && routeOf(urlOf(request), request.body) === route.name)
      request.query.set("per_page", String(SMALL_PAGE));
  };

  // Only the requests that hang get a short timeout, so that a busy machine times out no others.
  const impatient = fault.served?.network === "hang" && httpsTransport({ ca: server.ca, timeoutMs: 2 });
  let hits = 0;
  async function spoiled(url, headers, signal, options) {
    if (routeOf(url, options?.body) !== route.name) return transport(url, headers, signal, options);
    if (isSpoiled(url, options?.body)) hits++;
    // A wrong answer is not the one that an ETag stands for.
    const unconditional = Object.fromEntries(
      Object.entries(headers).filter(([name]) => name !== "if-none-match"),
    );
    const response = await (impatient || transport)(url, unconditional, signal, options);
    if (!fault.edit || response.status !== 200) return response;
    const json = JSON.parse(response.body);
    fault.edit(json);
    return {
      ...response,
      headers: { ...response.headers, etag: undefined },
      body: Buffer.from(JSON.stringify(json)),
    };
  }

  return {
    transport: spoiled,
    hits: () => hits,
    remove() {
      server.clearFaults();
      server.beforeRequest = undefined;
      if (maxItems) server.options.maxItems = maxItems;
    },
  };
}
