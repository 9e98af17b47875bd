import { execFileSync } from "node:child_process";
import { symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { scratch } from "@x/test-kit";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  checkPath,
  parseJson,
  printable,
  printableJson,
  readJson,
  readManifest,
  readRows,
  serialise,
  shellWord,
} from "../src/index.js";

const seeded = { seed: 5 };

describe("JSON", () => {
  const rowsIn = (text) => {
    const path = join(scratch(), "list.json");
    writeFileSync(path, text);
    return readRows(path, (rows) => rows.map((row) => parseJson(row, "It")));
  };

  it("is written and read row by row, as if whole", () => {
    const lists = fc
      .array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })))
      .map((rows) => JSON.parse(JSON.stringify(rows)));
    fc.assert(
      fc.property(lists, (rows) => {
        const text = `${JSON.stringify(rows, null, 2)}\n`;
        expect(serialise(rows).toString()).toBe(text);
        for (const saved of [text, JSON.stringify(rows), `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
          expect(rowsIn(saved)).toEqual(rows);
        }
      }),
      seeded,
    );
  });

  it.each([
    "",
    "[",
    "[{}",
    "[{},",
    "[{},]",
    "[{} {}]",
    "[{}, 1]",
    "[1]",
    '{"a": {}}',
    "[{}]]",
    "[{]]",
    '[{"a": "}]',
    "[{}] [{}]",
  ])("%j is not taken for a list of rows", (text) => expect(rowsIn(text)).toBeUndefined());

  it("may nest 100 levels, brackets in strings aside", () => {
    const nest = (depth) => Buffer.from(`${"[".repeat(depth)}"[\\"[\\\\", "["${"]".repeat(depth)}`);
    expect(parseJson(nest(100), "It").flat(Infinity)).toEqual(['["[\\', "["]);
    expect(() => parseJson(nest(101), "It")).toThrow("It nests deeper than the limit of 100 levels.");
  });

  it("reads the same after an editor added a byte order mark and CRLF", () => {
    expect(parseJson(Buffer.from('\ufeff{\r\n  "a": "é"\r\n}\r\n'), "It")).toEqual({ a: "é" });
  });

  it.each([
    ["Latin-1", Buffer.from('"café"', "latin1")],
    ["UTF-16", Buffer.from('\ufeff"a"', "utf16le")],
    ["nothing", Buffer.alloc(0)],
  ])("in %s is refused, not misread", (_name, bytes) => {
    expect(() => parseJson(bytes, "It")).toThrow("It is not valid JSON in UTF-8.");
  });

  it("is not read from a link, a pipe or a file past the limit", () => {
    const dir = scratch();
    writeFileSync(join(dir, "large"), "");
    truncateSync(join(dir, "large"), 501 * 2 ** 20);
    symlinkSync(join(dir, "large"), join(dir, "link"));
    execFileSync("mkfifo", [join(dir, "pipe")]);
    expect(() => readJson(join(dir, "large"))).toThrow(/larger than the limit of 500 MiB/);
    for (const name of ["link", "pipe"])
      expect(() => readJson(join(dir, name))).toThrow(/not a regular file/);
  });
});

it.each([
  [undefined, /has no manifest.json/],
  ['{"name": "a web app"}', /"schema_version" is missing or wrong/],
  ['{"schema_version": 1, "program_version": "1", "provider": 7}', /"provider" is missing or wrong/],
  ['{"schema_version": 3}', /has schema version 3/],
  ['{"schema_ver', /not valid JSON/],
])("names what is wrong with the manifest %s", (text, message) => {
  const dir = scratch();
  if (text) writeFileSync(join(dir, "manifest.json"), text);
  expect(() => readManifest(dir)).toThrow(message);
});

describe("a path", () => {
  it("is given back in its normal form", () => {
    const dir = scratch();
    expect(checkPath(`${dir}//new/./mirror/`)).toBe(`${dir}/new/mirror`);
  });

  it("is corrected if it is relative, or goes through a link or ..", () => {
    const dir = scratch();
    symlinkSync("not-yet", join(dir, "link"));
    for (const [given, meant] of [
      ["mirror", join(process.cwd(), "mirror")],
      ["~/no-such-mirror", join(homedir(), "no-such-mirror")],
      [`${dir}/link/mirror`, `${dir}/not-yet/mirror`],
      [`${dir}/a/../mirror`, `${dir}/mirror`],
    ]) {
      expect(() => checkPath(given)).toThrow(expect.objectContaining({ corrected: [meant] }));
    }
  });
});

describe("a stranger's text", () => {
  const hostile = fc.string({
    unit: fc.constantFrom(..."a '\"$`\\;*!\n\r\t\u001b\u009b\u202e\u2028\u007f😀"),
  });

  it("is printed as one line without controls", () => {
    expect(printable("a\u001b[2J\r\nb\u202ec\u009bd")).toBe("a [2J b c d");
    expect(printable("ab😀cd", 4)).toBe("ab…");
  });

  it("keeps its value in JSON that is safe to print", () => {
    fc.assert(
      fc.property(hostile, (text) => {
        expect(JSON.parse(printableJson(text))).toBe(text);
        expect(printableJson(text)).not.toMatch(/[\p{Cc}\u202e\u2028]/u);
      }),
      seeded,
    );
  });

  it("is one word to a shell", () => {
    const words = fc.sample(hostile, seeded);
    const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${words.map(shellWord).join(" ")}`]);
    expect(printed.toString().split("\0").slice(0, -1)).toEqual(words);
  });
});
