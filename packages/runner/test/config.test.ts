import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, test, vi } from "vitest";
import { loadConfig, mirrorDirectories, syncAll } from "../src/index.js";
import { scratch, setEnv } from "./setup.js";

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

function load(content) {
  const path = join(scratch(), "config.toml");
  writeFileSync(path, content);
  return loadConfig(path);
}

/** The error of loading and then syncing, which must come before any request. */
async function mistake(content) {
  const transport = vi.fn(() => Promise.reject(new Error("no request is expected")));
  const error = await (async () => syncAll(load(content), { transport }))().catch((thrown) => thrown);
  expect(error.code).toBe("ERR_BAD_CONFIG");
  expect(transport).not.toHaveBeenCalled();
  return error;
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
  setEnv("XDG_CONFIG_HOME", base);
  expect(() => loadConfig()).toThrow(expect.objectContaining({ code: "ERR_NO_CONFIG" }));
  mkdirSync(join(base, "forge-sync"));
  writeFileSync(join(base, "forge-sync/config.toml"), ENTRY);
  expect(loadConfig()).toMatchObject({ interval: 600_000, mirrors: [{ dir: "/srv/a" }] });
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
  [`${ENTRY}token_env = "RUNNER_TEST_UNSET"`, 'key "token_env"', "Export the token"],
  [`${ENTRY}api_url = "http://127.0.0.1"`, 'key "api_url"', "https://"],
  [`${ENTRY}publish = { allow_privat = true }`, 'key "publish.allow_privat"', '"allow_private"?'],
  [`${ENTRY}publish = { allow_private = "false" }`, 'key "publish.allow_private"', "without quotes"],
  [`${ENTRY}publish = { remote = "origin" }`, 'key "publish.remote"', "For example"],
  [`${ENTRY}publish = { branch = "a b" }`, 'key "publish.branch"', "For example"],
  [`${ENTRY}publish = { remote = "/r/{name}" }`, 'key "publish"', "name itself"],
  [`${ENTRY.replace("widgets", "*")}publish = { remote = "/r" }`, 'key "publish"', "{name}"],
  [
    ENTRY.replace("acme/widgets", "https://github.com/acme/widgets"),
    'key "github"',
    'github = "acme/widgets"',
  ],
  [ENTRY.replace("/srv/a", "mirrors/a"), 'key "dir"', "~/mirrors"],
  [ENTRY.replace("/srv/a", "C:\\Users\\user"), 'key "dir"', "forward slashes"],
  [ENTRY.replace("/srv/a", "/srv\\new"), 'key "dir"', "forward slashes"],
  [ENTRY.replace('"/srv/a"', "“/srv/a”"), 'key "dir"', "curly"],
  [ENTRY.replace("[[mirror]]", "[mirror]"), 'key "mirror"', "double brackets"],
  [ENTRY.replace("[[mirror]]", "[[mirrors]]"), 'key "mirrors"', 'Did you mean "mirror"?'],
  ['[[mirror]]\ngithub = "a/b"', 'key "dir": It is missing', "Add: dir"],
  [ENTRY.replace("github", "gitlab"), 'key "host": It is missing', "Add the server"],
  ['[[mirror]]\ndir = "/srv/a"', "names no project", "github ="],
  [ENTRY + ENTRY, "also the directory of mirror 2", "of its own"],
  [ENTRY + ENTRY.replace("/a", "/a/issues"), "inside the directory of mirror 1", "of its own"],
  [
    ["a", "b"].map((name) => `${ENTRY.replace("/a", `/${name}`)}publish.remote = "/r"\n`).join(""),
    "same remote and branch",
    "of its own",
  ],
  [Buffer.from(SAMPLE, "latin1"), "not UTF-8", "Save it again"],
  ["", "lists no mirror", "[[mirror]]"],
])("mistake %# names its place and a fix", async (content, place, fix) => {
  const { message, hint } = await mistake(content);
  expect(message).toContain(place);
  expect(hint).toContain(fix);
});

test.each([
  'token = "s3cret-value"',
  'token_env = "s3cret-value"',
  'api_url = "https://user:s3cret-value@127.0.0.1"',
  'publish = "https://user:s3cret-value@127.0.0.1/r.git"',
  'publish = { remote = "https://user:s3cret-value@127.0.0.1/r.git" ',
  'publish = { remote = "user:s3cret-value@127.0.0.1:r.git" }',
])("no error repeats the secret in %s", async (line) => {
  expect(inspect(await mistake(ENTRY + line), { depth: 9 })).not.toContain("s3cret");
});

test("a directory behind a symbolic link gets its real path as the fix", async () => {
  const root = scratch();
  symlinkSync(join(root, "real"), join(root, "link"));
  expect((await mistake(ENTRY.replace("/srv", join(root, "link")))).hint).toBe(
    `Write: dir = "${root}/real/a"`,
  );
});

test("refuses a file over the limit", async () => {
  expect((await mistake("#".repeat(2 ** 20 + 1))).message).toContain("larger than 1 MiB");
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
