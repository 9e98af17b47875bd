import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { githubProvider } from "@x/forge-github/provider";
import { gitlabProvider } from "@x/forge-gitlab/provider";
import { scratch } from "@x/test-kit";
import { afterEach, expect, test, vi } from "vitest";
import { loadConfig, mirrorDirectories } from "../src/index.js";

const SAMPLE = `interval = "1h30m"
me = "@user"
maintainers = ["user", "colleague"]

[[mirror]]
github = "acme/widgets" # Zoë's
dir = "~/mirrors/zoë"
token_env = "TOKEN"
closed = true
publish = { remote = "~/backup.git", allow_private = true }

[[mirror]]
gitlab = "acme/tools/widgets"
host = "localhost"
dir = "/srv/tools/"
me = ["ada2"]
publish = true
`;
const ENTRY = '[[mirror]]\ngithub = "acme/widgets"\ndir = "/srv/a"\n';
const WILDCARD = ENTRY.replace("widgets", "*");
const forges = [githubProvider, gitlabProvider];

afterEach(() => void vi.unstubAllEnvs());

function load(content, options = { forges }) {
  const path = join(scratch(), "config.toml");
  writeFileSync(path, content);
  return loadConfig(path, options);
}

function mistake(content) {
  try {
    load(content);
  } catch (error) {
    expect(error.code).toBe("ERR_BAD_CONFIG");
    return error;
  }
  return expect.unreachable("The file was accepted.");
}

test("reads every setting", () => {
  const maintainers = ["user", "colleague"];
  expect(load(SAMPLE)).toEqual({
    path: expect.stringMatching(/config\.toml$/),
    interval: 5_400_000,
    me: ["user"],
    maintainers,
    mirrors: [
      {
        provider: "github",
        project: "acme/widgets",
        dir: join(homedir(), "mirrors/zoë"),
        tokenEnv: "TOKEN",
        closed: true,
        publish: { remote: join(homedir(), "backup.git"), allowPrivate: true },
        me: ["user"],
        maintainers,
      },
      {
        provider: "gitlab",
        project: "acme/tools/widgets",
        host: "localhost",
        dir: "/srv/tools",
        publish: {},
        me: ["ada2"],
        maintainers,
      },
    ],
  });
});

test.each([
  ["CRLF", SAMPLE.replaceAll("\n", "\r\n")],
  ["a byte order mark", `\uFEFF${SAMPLE}`],
  ["UTF-16", Buffer.from(`\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`, "utf16le")],
])("a file with %s reads the same", (_name, content) => {
  expect({ ...load(content), path: "" }).toEqual({ ...load(SAMPLE), path: "" });
});

test("the default file is under XDG_CONFIG_HOME, and its absence has a code of its own", () => {
  const base = scratch();
  vi.stubEnv("XDG_CONFIG_HOME", base);
  expect(() => loadConfig(undefined, { forges })).toThrow(expect.objectContaining({ code: "ERR_NO_CONFIG" }));
  mkdirSync(join(base, "forge-sync"));
  writeFileSync(join(base, "forge-sync/config.toml"), ENTRY);
  expect(loadConfig(undefined, { forges })).toMatchObject({
    interval: 600_000,
    mirrors: [{ dir: "/srv/a" }],
  });
});

test.each([
  [`intervall = "1m"\n${ENTRY}`, 'key "intervall"', 'Did you mean "interval"?'],
  [`interval = 10\n${ENTRY}`, 'key "interval"', '"10m"'],
  [`interval = "10 months"\n${ENTRY}`, 'key "interval"', '"10m"'],
  [`interval = "0s"\n${ENTRY}`, 'key "interval"', '"10m"'],
  [`interval = 10m\n${ENTRY}`, 'line 1, key "interval"', "quotes"],
  [`${ENTRY}interval = "1m"`, 'mirror 1, key "interval"', "top of the file"],
  [`dir = "/srv"\n${ENTRY}`, 'key "dir"', "below a line [[mirror]]"],
  [`${ENTRY}token-env = "A"`, 'key "token-env"', 'Did you mean "token_env"?'],
  [`${ENTRY}closed = "yes"`, 'key "closed"', "without quotes"],
  [`${ENTRY}closed = True`, 'key "closed"', "small letters"],
  [`${ENTRY}concurrency = 0`, 'key "concurrency"', "such as 4"],
  [`${ENTRY}host = "localhost"`, 'key "host"', "api_url"],
  [`${ENTRY}gh = true\ntoken_env = "A"`, 'key "gh"', "Keep one"],
  [`${ENTRY}publish = { allow_privat = true }`, 'key "publish.allow_privat"', '"allow_private"?'],
  [`${ENTRY}publish = { allow_private = "false" }`, 'key "publish.allow_private"', "without quotes"],
  [`${ENTRY}publish = { remote = "origin" }`, 'key "publish.remote"', "For example"],
  [`${ENTRY}publish = { remote = "/r/{name}" }`, 'key "publish"', "name itself"],
  [`${ENTRY.replace("widgets", "*")}publish = { remote = "/r" }`, 'key "publish"', "{name}"],
  [ENTRY.replace("/srv/a", "mirrors/a"), 'key "dir"', "~/mirrors"],
  [ENTRY.replace("/srv/a", "C:\\Users\\user"), 'key "dir"', "forward slashes"],
  [ENTRY.replace("/srv/a", "/srv\\new"), 'key "dir"', "forward slashes"],
  [ENTRY.replace('"/srv/a"', "“/srv/a”"), 'key "dir"', "curly"],
  [ENTRY.replace("[[mirror]]", "[mirror]"), 'key "mirror"', "double brackets"],
  [ENTRY.replace("[[mirror]]", "[[mirrors]]"), 'key "mirrors"', 'Did you mean "mirror"?'],
  ['[[mirror]]\ngithub = "a/b"', 'key "dir": It is missing', "Add: dir"],
  ['[[mirror]]\ndir = "/srv/a"', "names no project", "github ="],
  [ENTRY + ENTRY, "also the directory of mirror 2", "of its own"],
  [ENTRY + ENTRY.replace("/a", "/a/issues"), "inside the directory of mirror 1", "of its own"],
  [Buffer.from(SAMPLE, "latin1"), "not UTF-8", "Save it again"],
  [`${ENTRY}token_command = []`, 'key "token_command"', "For example"],
  [`${ENTRY}token_command = "a"\ntoken_env = "A"`, 'key "token_command"', "Keep one"],
  [`${ENTRY}attachments = "yes"`, 'key "attachments"', "without quotes"],
  [`${ENTRY}publish.now_private = true`, 'key "publish.now_private"', "--now-private"],
  [`${ENTRY}forks = false`, 'key "forks": It is only for a wildcard', "Remove it"],
  [`${WILDCARD}fork = false`, 'key "fork"', 'Did you mean "forks"?'],
  [`${WILDCARD}exclude = "a, b"`, 'key "exclude"', "each name apart"],
  [`${WILDCARD}exclude = ["*", "!a"]`, 'key "exclude"', "of its own"],
  [`\`\`\`toml\n${ENTRY}\`\`\``, "line 1", "backticks"],
  [WILDCARD + ENTRY, "also the directory of mirror 2", "of its own"],
])("mistake %# names its place and a fix", (content, place, fix) => {
  const { message, hint } = mistake(content);
  expect(message).toContain(place);
  expect(hint).toContain(fix);
});

test.each([
  'token = "s3cret-value"',
  'token_command = ["echo", "s3cret-value", 1]',
  'publish = "https://user:s3cret-value@127.0.0.1/r.git"',
  'publish = { remote = "https://user:s3cret-value@127.0.0.1/r.git" ',
])("no error repeats the secret in %s", (line) => {
  expect(inspect(mistake(ENTRY + line), { depth: 9 })).not.toContain("s3cret");
});

test("refuses a file over the limit", () => {
  expect(mistake("#".repeat(2 ** 20 + 1)).message).toContain("larger than 1 MiB");
});

test("a wildcard stands for the mirrors on disk below it, each once", () => {
  const root = scratch();
  for (const name of ["b", "a", "own", "empty"]) mkdirSync(join(root, name));
  for (const name of ["b", "a", "own"]) writeFileSync(join(root, name, "manifest.json"), "{}");
  const config = load(`me = "user"
    [[mirror]]\ngithub = "acme/*"\ndir = "${root}"
    [[mirror]]\ngithub = "acme/own"\ndir = "${root}/own"\nme = "colleague"
    [[mirror]]\ngithub = "other/*"\ndir = "${root}-absent"`);
  expect(mirrorDirectories(config).map(({ dir, me }) => [dir.slice(root.length), ...me])).toEqual([
    ["/a", "user"],
    ["/b", "user"],
    ["/own", "colleague"],
  ]);
});

test("reads a wildcard's filters, a token command in both forms, and attachments", () => {
  const { mirrors } = load(`${WILDCARD}exclude = "{a,b}-*"\nforks = false\narchived = false
    token_command = 'pass show "my token"'\nattachments = true\npublish.attachments = true
    ${ENTRY.replace("/a", "/a/deep/below")}token_command = ["pass", "my token"]`);
  expect(mirrors).toMatchObject([
    {
      ...{ exclude: ["{a,b}-*"], forks: false, archived: false, tokenCommand: 'pass show "my token"' },
      ...{ attachments: true, publish: { attachments: true } },
    },
    { tokenCommand: ["pass", "my token"] },
  ]);
});

test("a forge that it has never heard of brings its name, its alias and its own keys", () => {
  const settings = { page_limit: { type: "count", help: "" } };
  const options = { forges: [{ ...gitlabProvider, name: "anvil", aliases: ["smithy"], settings }] };
  const entry = '[[mirror]]\nsmithy = "acme/widgets"\nhost = "localhost"\ndir = "/srv/a"\npage_limit = 7\n';
  expect(load(entry, options).mirrors).toMatchObject([
    { provider: "anvil", project: "acme/widgets", host: "localhost", pageLimit: 7 },
  ]);
  expect(() => load(`${entry}anvil = "acme/widgets"`, options)).toThrow('It means the same as "anvil"');
});
