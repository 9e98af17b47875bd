import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { githubProvider } from "@x/forge-github/provider";
import { scratch, setEnv } from "@x/test-kit";
import fc from "fast-check";
import { beforeEach, expect, it } from "vitest";
import { editConfig } from "../src/edit.js";
import { applyEdit } from "../src/splice.js";
import { parseToml } from "../src/text.js";

const options = { forges: [githubProvider] };
const entry = (name) => ({ action: "add", keys: { github: `acme/${name}`, dir: `/srv/${name}` } });
const lines = (name) => `[[mirror]]\ngithub = "acme/${name}"\ndir = "/srv/${name}"\n`;
const parsed = (text) => parseToml(Buffer.from(text), "config.toml");

let root, path;
beforeEach(() => {
  root = scratch();
  path = join(root, "config.toml");
  setEnv("XDG_STATE_HOME", scratch());
});
const edit = (change, more) => editConfig(path, () => change, { ...options, ...more });

const WRITTEN_BY_HAND = `# My mirrors, naïvely
interval   = '1h'  # often enough

  [[ mirror ]] # the big one
  github = "acme/one"
  # gh = true
  "dir" = '/srv/one' # on the large disk
  token_command = """
echo
[[mirror]]"""
  me = [
    "a", # at work
    "b",
  ]

  [mirror.publish]
  remote = "/srv/one.git"

# The small one.
${lines("two")}`;

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
it.each([
  ["plain", (text) => Buffer.from(text)],
  ["CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["CR", (text) => Buffer.from(text.replaceAll("\n", "\r"))],
  ["a byte order mark", (text) => Buffer.from(`\uFEFF${text}`)],
  ["UTF-16 and CRLF", (text) => utf16(text.replaceAll("\n", "\r\n"))],
  ["big-endian UTF-16", (text) => utf16(text).swap16()],
])("adds and removes an entry in a file with %s, and changes no other byte", async (_, save) => {
  writeFileSync(path, save(WRITTEN_BY_HAND));
  expect((await edit(entry("three"))).mirrors).toHaveLength(3);
  expect(readFileSync(path)).toEqual(save(`${WRITTEN_BY_HAND}\n${lines("three")}`));
  await edit({ action: "remove", index: 2 });
  expect(readFileSync(path)).toEqual(save(WRITTEN_BY_HAND));
});

it("removes an entry with its tables, and keeps the comments that have a line of their own", () => {
  expect(applyEdit(WRITTEN_BY_HAND, { action: "remove", index: 0 })).toBe(
    `# My mirrors, naïvely\ninterval   = '1h'  # often enough\n  # gh = true\n\n# The small one.\n${lines("two")}`,
  );
});

it("changes, drops and adds keys in place", () => {
  const keys = { dir: "/srv/1", token_command: undefined, gh: true };
  expect(applyEdit(WRITTEN_BY_HAND, { action: "change", index: 0, keys })).toBe(
    WRITTEN_BY_HAND.replace("'/srv/one'", '"/srv/1"')
      .replace(/ {2}token_command[^]*?]"""\n/, "")
      .replace("  ]\n", "  ]\n  gh = true\n"),
  );
});

it("does to any layout just what the edit says", () => {
  const filler = fc.constantFrom("", "\n", "# [[mirror]]\n", "\n\n  # note\n");
  const table = fc
    .tuple(filler, filler, filler, fc.constantFrom("", "publish.branch = 'b'\n", "[mirror.publish]\nx = 1\n"))
    .map(([a, b, c, publish]) => `${a}[[mirror]]\n${b}dir = "d" # why\n${c}gh = true\n${publish}`);
  const value = fc.oneof(fc.string({ unit: "binary" }), fc.array(fc.string()), fc.constant(undefined));
  const file = fc.tuple(fc.array(table, { minLength: 1, maxLength: 4 }), fc.boolean());
  const property = fc.property(file, fc.nat(), value, value, ([tables, isCut], at, gh, me) => {
    const text = tables.join("").slice(0, isCut ? -1 : undefined);
    const [index, { mirror }, keys] = [at % tables.length, parsed(text), { gh, me }];
    for (const [change, expected] of [
      [{ action: "add", keys }, [...mirror, keys]],
      [{ action: "change", index, keys }, mirror.with(index, { ...mirror[index], ...keys })],
      [{ action: "remove", index }, mirror.toSpliced(index, 1)],
    ]) {
      const result = applyEdit(text, change);
      expect(parsed(result).mirror ?? []).toEqual(expected);
      expect(result.match(/^ *#.*/gm)).toEqual(text.match(/^ *#.*/gm));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

it("makes a new file private, with its directory", async () => {
  path = join(root, "new/config.toml");
  await edit(entry("one"));
  expect(readFileSync(path, "utf8")).toBe(lines("one"));
  expect([path, join(root, "new")].map((each) => lstatSync(each).mode & 0o777)).toEqual([0o600, 0o700]);
});

it("writes through a symbolic link, even a dangling one, keeps the mode, and leaves nothing else", async () => {
  const target = join(root, "dotfile");
  symlinkSync("dotfile", path);
  await edit(entry("one"));
  chmodSync(target, 0o664);
  await edit(entry("two"));
  expect([lstatSync(path).isSymbolicLink(), lstatSync(target).mode & 0o777]).toEqual([true, 0o664]);
  expect(readFileSync(target, "utf8")).toBe(`${lines("one")}\n${lines("two")}`);
  expect(readdirSync(root)).toEqual(["config.toml", "dotfile"]);
});

it("lets one caller decide at a time, so that edits at once lose nothing", async () => {
  const seen = [];
  const add = async ({ mirrors }) => {
    seen.push(mirrors.length);
    await new Promise(setImmediate);
    return entry(`p${mirrors.length}`);
  };
  await Promise.all([1, 2, 3, 4].map(() => editConfig(path, add, options)));
  expect(seen).toEqual([0, 1, 2, 3]);
  expect((await edit(undefined)).mirrors).toHaveLength(4);
});

it("keeps what an editor saves meanwhile", async () => {
  function decide() {
    if (!existsSync(path)) writeFileSync(path, "# Saved just now.");
    return entry("one");
  }
  await editConfig(path, decide, options);
  expect(readFileSync(path, "utf8")).toBe(`# Saved just now.\n\n${lines("one")}`);
});

it.each([
  ["a mistake", "intervall = 1\n", 'Did you mean "interval"'],
  ["the same directory", lines("one"), "a directory of its own"],
  ["an inline list", 'mirror = [{ github = "a/b", dir = "/srv/b" }]\n', "Edit it by hand"],
  ["no room", `#${"x".repeat(2 ** 20 - 10)}\n`, "wildcard"],
])("leaves a file with %s as it is", async (_, text, hint) => {
  writeFileSync(path, text);
  await expect(edit(entry("one"))).rejects.toMatchObject({ hint: expect.stringContaining(hint) });
  expect(readFileSync(path, "utf8")).toBe(text);
});

it.skipIf(process.getuid() === 0)("does not replace a file that is read-only", async () => {
  writeFileSync(path, "", { mode: 0o400 });
  await expect(edit(entry("one"))).rejects.toMatchObject({ code: "ERR_CONFIG_WRITE" });
});
