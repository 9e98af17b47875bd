// A route is a kind of request. The matrix learns them by watching a healthy sync, so a new one joins by itself.

/** The parameters that make one path give different lists. */
const FILTERS = ["state", "since", "updated_after", "iids[]"];

export function routeOf(url, body) {
  const operation = /^\{"query":"query (\w+)/.exec(body ?? "")?.[1];
  if (operation) return `GraphQL ${operation}`;
  const path = url.pathname
    .replace(/^.*?\/(repos\/[^/]+\/[^/]+|repositories\/\d+|projects\/[^/]+)/, "PROJECT")
    .replace(/\/[\da-f]{40}\b/, "/SHA")
    .replace(/(?<!\/api)\/\d+/g, "/N");
  const filters = FILTERS.filter((name) => url.searchParams.has(name) && !isPagingBySince(url, name)).map(
    (name) => (name === "state" ? `state=${url.searchParams.get(name)}` : name),
  );
  return filters.length > 0 ? `${path}?${filters.join("&")}` : path;
}

/** A feed that is read from its oldest row uses `since` to turn the page. */
function isPagingBySince(url, name) {
  return name === "since" && url.searchParams.get("direction") === "asc";
}

export function isLaterPage(url, body) {
  if (body) return typeof JSON.parse(body).variables?.after === "string";
  return Number(url.searchParams.get("page")) > 1 || url.searchParams.has("after");
}

/** The rows of a page: the answer itself, or the first list inside an answer that has no id of its own. */
export function rowsIn(json) {
  if (Array.isArray(json)) return json;
  if (typeof json !== "object" || json === null || "id" in json) return undefined;
  return Object.values("data" in json ? (json.data ?? {}) : json)
    .map(rowsIn)
    .find(Boolean);
}

/** Wraps a transport, and collects what is known of each route that passes through it. */
export function recordRoutes(transport) {
  const routes = new Map();
  async function recording(url, headers, signal, options) {
    const response = await transport(url, headers, signal, options);
    const name = routeOf(url, options?.body);
    const route = routes.get(name) ?? { name, isGraphQL: !!options?.body, mostRows: 0, isPaged: false };
    routes.set(name, route);
    const isJson = response.status === 200 && response.headers["content-type"]?.includes("json");
    const rows = isJson ? (rowsIn(JSON.parse(response.body))?.length ?? 0) : 0;
    route.mostRows = Math.max(route.mostRows, rows);
    const takesPageSize = url.searchParams.has("per_page") || url.searchParams.has("limit");
    route.isPaged ||= isLaterPage(url, options?.body) || (takesPageSize && rows > SMALL_PAGE);
    return response;
  }
  return { routes, transport: recording };
}

/** While a second page is to fail, the forge puts no more rows than this on a page. */
export const SMALL_PAGE = 2;
