// Behaves like `glab api` 1.33, 1.53, 1.79 or 1.91, on loopback only. The launcher from setup.ts passes the version and
// the call log first. CommonJS, because it starts sooner than a module.
const fs = process.getBuiltinModule("node:fs");
const { parseArgs } = process.getBuiltinModule("node:util");

const [version, log, ...args] = process.argv.slice(2);
const { env } = process;
const isOld = version === "1.33";
const isNew = version === "1.91";
const tokenInEnvironment = env.GITLAB_TOKEN || env.GITLAB_ACCESS_TOKEN || env.OAUTH_TOKEN;

const many = (short) => ({ type: "string", short, multiple: true, default: [] });
const FLAGS = {
  hostname: { type: "string" },
  method: { type: "string", short: "X" },
  header: many("H"),
  field: many("F"),
  "raw-field": many("f"),
  include: { type: "boolean", short: "i" },
  paginate: { type: "boolean" },
  silent: { type: "boolean" },
};

/** Reads the two-level YAML that setup.ts writes. */
function readConfig() {
  const file = `${env.GLAB_CONFIG_DIR}/config.yml`;
  const hosts = {};
  if (!fs.existsSync(file)) return hosts;
  const mode = (fs.statSync(file).mode & 0o777).toString(8);
  if (mode !== "600" && !isOld) {
    console.error(
      `failed to read configuration:  ${file} has the permissions ${mode}, but glab requires 600.`,
    );
    process.exit(2);
  }
  for (const [, name, lines] of fs.readFileSync(file, "utf8").matchAll(/^ {2}(\S+):\n((?: {4}.*\n)*)/gm)) {
    const pairs = (pattern) =>
      Object.fromEntries([...lines.matchAll(pattern)].map((match) => match.slice(1)));
    hosts[name] = { ...pairs(/^ {4}(\w+): (.*)/gm), headers: pairs(/name: (.*), value: (.*) }/g) };
  }
  return hosts;
}

/** The environment comes before the file. */
function setting(key, hostname) {
  const inEnvironment = {
    token: tokenInEnvironment,
    api_host: env.GITLAB_API_HOST,
    subfolder: env.GITLAB_SUBFOLDER,
  };
  const given = key in inEnvironment ? inEnvironment[key] : env[key.toUpperCase()];
  return given || readConfig()[hostname]?.[key] || (key === "api_protocol" ? "https" : "");
}

function connectionTo(hostname = env.GITLAB_HOST || "gitlab.com") {
  const get = (key) => setting(key, hostname);
  const read = (file) => (file ? fs.readFileSync(file) : undefined);
  const token = get("token");
  if (!token && isNew) throw new Error("unauthenticated");
  const apiHost = get("api_host") || hostname;
  const subfolder = isNew && get("subfolder").replace(/^\/|\/$/g, "");
  return {
    base: `${get("api_protocol")}://${subfolder ? `${apiHost.split("/")[0]}/${subfolder}` : apiHost}/api/v4/`,
    tls: {
      ca: read(get("ca_cert") || env.SSL_CERT_FILE),
      cert: read(get("client_cert")),
      key: read(get("client_key")),
      rejectUnauthorized: get("skip_tls_verify") !== "true",
    },
    headers: {
      "user-agent": `glab/v${version}.0`,
      ...(isNew && readConfig()[hostname]?.headers),
      ...(token && { "private-token": token }),
    },
  };
}

/** Go's words for Node's errors. */
function causeOf({ code, message }) {
  if (code === "ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED") return "remote error: tls: certificate required";
  return code === "ECONNRESET" ? "EOF" : message;
}

/** Follows redirects silently, token and all. */
async function send(url, options, redirects = 0) {
  const failure = (cause) => new Error(`Get "${url}": ${cause}`);
  if (!["127.0.0.1", "localhost"].includes(url.hostname)) throw failure("the stand-in calls only loopback");
  const response = await new Promise((resolve, reject) => {
    process
      .getBuiltinModule(url.protocol === "http:" ? "node:http" : "node:https")
      .request(url, { ...options, agent: false }, resolve)
      .on("error", (error) => reject(failure(causeOf(error))))
      .end();
  });
  if (![301, 302, 303, 307, 308].includes(response.statusCode) || !response.headers.location) return response;
  response.destroy();
  if (redirects === 9) throw failure("stopped after 10 redirects");
  return send(new URL(response.headers.location, url), options, redirects + 1);
}

function printHead({ statusCode, statusMessage, headers }) {
  const lines = Object.entries(headers)
    // Go's client consumes these.
    .filter(([name, value]) => name !== "transfer-encoding" && !(name === "connection" && value === "close"))
    .map(([name, value]) => [name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase()), value])
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => `${name}: ${value}\r\n`);
  process.stdout.write(`HTTP/1.1 ${statusCode} ${statusMessage}\n${lines.join("")}\r\n`);
}

async function readBody(response, onChunk) {
  response.on("data", onChunk);
  await new Promise((resolve, reject) => {
    response.on("end", resolve).on("error", () => reject(new Error("unexpected EOF")));
  });
}

function errorMessageIn(body) {
  let message;
  try {
    message = JSON.parse(body)?.message;
  } catch {
    throw new Error(
      body ? `invalid character '${body[0]}' looking for beginning of value` : "unexpected end of JSON input",
    );
  }
  if (typeof (message ?? "") === "string") return message;
  throw new Error("json: cannot unmarshal object into Go struct field .Message of type string");
}

/** Gives whether the status was a success. */
async function print(response, { include, silent }) {
  const status = response.statusCode;
  const write = (data) => silent || process.stdout.write(data);
  if (include) printHead(response);
  let message;
  if (status >= 400 && /[/+]json(;|$)/.test(response.headers["content-type"] ?? "")) {
    const chunks = [];
    await readBody(response, (chunk) => chunks.push(chunk));
    message = errorMessageIn(Buffer.concat(chunks).toString());
    write(Buffer.concat(chunks));
  } else await readBody(response, write);
  if (status < 300) return true;
  console.error(message ? `glab: ${message} (HTTP ${status})` : `glab: HTTP ${status}`);
  process.exitCode = isOld ? 0 : 1;
  return false;
}

async function api() {
  const { values: flags, positionals } = parseArgs({
    args: args.slice(1),
    options: FLAGS,
    allowPositionals: true,
  });
  if (positionals.length !== 1) throw new Error(`accepts 1 arg(s), received ${positionals.length}`);
  if (/[/:]/.test(flags.hostname ?? ""))
    throw new Error(`error parsing --hostname: invalid hostname${isOld ? "" : "."}`);
  const [endpoint] = positionals;
  if (/:(id|fullpath|group|namespace|repo|branch|user|username)\b/.test(endpoint)) {
    throw new Error("unable to expand placeholder in path: not a git repository");
  }
  const { base, tls, headers } = connectionTo(flags.hostname);
  for (const [, name, value] of flags.header.map((text) => /^([^:]*):?\s*(.*)$/.exec(text)))
    headers[name] = value;
  const fields = [...flags.field, ...flags["raw-field"]];
  const method = flags.method ?? (fields.length > 0 ? "POST" : "GET");
  const added = method === "GET" ? fields.map((field) => field.replace(/(?<==).*/, encodeURIComponent)) : [];
  if (flags.paginate && !/[?&]per_page=/.test(endpoint)) added.push("per_page=100");
  const query = added.length > 0 ? (endpoint.includes("?") ? "&" : "?") + added.join("&") : "";
  let next = (endpoint.includes("://") ? endpoint : base + endpoint.replace(/^\//, "")) + query;
  while (next) {
    const response = await send(new URL(next), {
      method,
      ...tls,
      headers: { connection: "keep-alive", ...headers },
    });
    const goOn = (await print(response, flags)) && flags.paginate;
    next = goOn && /<([^>]+)>;\s*rel="next"/.exec(response.headers.link ?? "")?.[1];
    if (next && flags.include) process.stdout.write("\n");
  }
}

/** From 1.73 to 1.99 these go to stdout, in front of the answer. */
function printDeprecations() {
  for (const name of ["NO_PROMPT", "FORCE_HYPERLINKS", "GLAMOUR_STYLE"].filter((each) => each in env))
    console.log(`DEPRECATION WARNING: ${name} is deprecated. Use GLAB_${name} instead.`);
}

/** `config get KEY --host HOST`. No value prints nothing. */
function printSetting(key, hostname) {
  const value = setting(key, hostname);
  if (value) console.log(value);
}

async function main() {
  const watched = Object.entries(env).filter(([name]) =>
    /CHECK_UPDATE|TELEMETRY|^(GLAB_)?DEBUG|NO_PROMPT|HYPERLINKS|GLAMOUR/.test(name),
  );
  fs.appendFileSync(log, `${JSON.stringify({ args, pid: process.pid, env: Object.fromEntries(watched) })}\n`);
  if (version === "1.79" || isNew) printDeprecations();
  if (args[0] === "api") return api();
  if (args[0] === "config" && args[1] === "get") return printSetting(args[2], args[4]);
  if (!["version", "--version", "-v"].includes(args[0]))
    throw new Error(`the stand-in has no command "${args[0]}"`);
  console.log(
    { 1.33: "glab version 1.33.0", 1.91: "glab 1.91.0 ()" }[version] ?? `Current glab version: ${version}.0`,
  );
}

main().catch((error) => {
  const { message } = error;
  if (isNew)
    console.error(
      `\n   ERROR  \n\n  ${message[0].toUpperCase()}${message.slice(1).replace(/\.?$/, ".")}  \n`,
    );
  else {
    process.stdout.write("\n");
    console.error(message);
  }
  process.exitCode = 1;
});
