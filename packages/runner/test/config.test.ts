// The mistakes that only the forges, git or the environment show. `@x/config` tests the others.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { scratch } from "@x/test-kit";
import { expect, test, vi } from "vitest";
import { RunnerError, syncAll } from "../src/index.js";
import { forges, load } from "./setup.js";

const ENTRY = '[[mirror]]\ngithub = "acme/widgets"\ndir = "/srv/a"\n';

/** The error of loading and then syncing, which must come before any request. */
async function mistake(content) {
  const transport = vi.fn(() => Promise.reject(new Error("no request is expected")));
  const error = await (async () => syncAll(load(content), { forges, transport }))().catch((thrown) => thrown);
  expect(error.code).toBe("ERR_BAD_CONFIG");
  expect(error).toBeInstanceOf(RunnerError);
  expect(transport).not.toHaveBeenCalled();
  return error;
}

test.each([
  [`${ENTRY}token-env = "A"`, 'key "token-env"', 'Did you mean "token_env"?'],
  [`${ENTRY}token_env = "RUNNER_TEST_UNSET"`, 'key "token_env"', "Export the token"],
  [`${ENTRY}api_url = "http://127.0.0.1"`, 'key "api_url"', "https://"],
  [`${ENTRY}publish = { branch = "a b" }`, 'key "publish.branch"', "For example"],
  [
    ENTRY.replace("acme/widgets", "https://github.com/acme/widgets"),
    'key "github"',
    'github = "acme/widgets"',
  ],
  [ENTRY.replace("github", "gitlab"), 'key "host": It is missing', "Add the server"],
  [
    ["a", "b"].map((name) => `${ENTRY.replace("/a", `/${name}`)}publish.remote = "/r"\n`).join(""),
    "same remote and branch",
    "of its own",
  ],
  ["", "lists no mirror", "[[mirror]]"],
])("mistake %# names its place and a fix", async (content, place, fix) => {
  const { message, hint } = await mistake(content);
  expect(message).toContain(place);
  expect(hint).toContain(fix);
});

test.each([
  'token_env = "s3cret-value"',
  `token_command = "echo 's3cret-value"`,
  'api_url = "https://user:s3cret-value@127.0.0.1"',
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

test("an entry cannot lie inside one of a wildcard's mirrors", async () => {
  const root = scratch();
  mkdirSync(join(root, "tools"));
  writeFileSync(join(root, "tools/manifest.json"), "{}");
  const wildcard = ENTRY.replace("widgets", "*").replace("/srv/a", root);
  const { message } = await mistake(wildcard + ENTRY.replace("/srv", `${root}/tools`));
  expect(message).toContain(`lies inside the mirror ${root}/tools`);
});
