// Makes the answers of two servers comparable, by replacing what is bound to differ with a word for its sort.

const HEADERS = ["x-total-count", "x-hasmore", "x-page", "x-perpage", "x-pagecount"];

/** Of these fields, only the types are compared. */
const UNCOMPARED = new Set([
  // The test forge makes up a repository's branches, commits and files.
  ...["ref", "label", "message", "filename", "contents_url", "raw_url", "diff_hunk", "size", "language"],
  ...["additions", "deletions", "changes", "total", "target_url"],
  // These depend on who asks.
  ...["email", "last_login", "active"],
  // These depend on who else has been by, and on the account that the server runs as.
  ...["followers_count", "starred_repos_count", "stars_count", "watchers_count", "download_count", "ssh_url"],
]);

function plainText(text, root) {
  return text
    .replaceAll(root, "ROOT")
    .replace(/^20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)$/, "TIME")
    .replace(/\b[\da-f]{40}\b/g, "SHA")
    .replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, "UUID")
    .replace(/(issuecomment-|\/labels\/|\/releases\/|\/reviews\/|\/avatars\/|uid=)[\da-f]+/g, "$1ID")
    .replace(/(?<=\/src\/commit\/SHA\/).+/, "FILE")
    .replace(/(?<=\/commit\/SHA">).+(?=<\/a>)/, "SUBJECT")
    .replace(/(?<=^diff --git ).+/s, "FILES");
}

function plainJson(value, root) {
  return JSON.parse(JSON.stringify(value), function (key, each) {
    if (/(^|_)id$/.test(key) && each > 0) return "ID";
    // Gitea sorts these by a time in whole seconds, so their order depends on how fast the machine is.
    if (key === "requested_reviewers")
      return each?.toSorted((a, b) => a.login.localeCompare(b.login)) ?? null;
    const isOfChangedFile = key === "status" && "filename" in this;
    if ((UNCOMPARED.has(key) || isOfChangedFile) && typeof each !== "object") return typeof each;
    return typeof each === "string" ? plainText(each, root) : each;
  });
}

/** A URL's parameters have no order. */
function plainLinks(header, root) {
  return header?.split(",").map((link) => {
    const [, address, relation] = /^<(.*)>(;.*)$/.exec(link);
    const url = new URL(address);
    url.searchParams.sort();
    return plainText(url.href, root) + relation;
  });
}

/** `root` is the address that the server gives itself. */
export function plainAnswer({ status, headers, body }, root) {
  if (status === 401 || status === 403) return { status, message: body.message };
  if (status !== 200)
    return { status, location: headers.location && plainText(decodeURIComponent(headers.location), root) };
  return {
    status,
    type: headers["content-type"].split(";")[0],
    headers: Object.fromEntries(HEADERS.map((name) => [name, headers[name]])),
    links: plainLinks(headers.link, root),
    body: plainJson(body, root),
  };
}

/** One line for each place where two values differ. */
export function differences(real, simulated, path) {
  const areObjects = [real, simulated].every((each) => each && typeof each === "object");
  if (areObjects && Array.isArray(real) === Array.isArray(simulated)) {
    const keys = new Set([...Object.keys(real), ...Object.keys(simulated)]);
    return [...keys].flatMap((key) => differences(real[key], simulated[key], `${path}.${key}`));
  }
  const [left, right] = [real, simulated].map((each) => JSON.stringify(each)?.slice(0, 200));
  return real === simulated ? [] : [`${path}: Gitea has ${left}, and the test forge ${right}`];
}
