// Every way in which a mirror's content leaves the machine. Each gives all that left, as one text.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startForgejo } from "@x/test-forge";
import { expect, onTestFinished } from "vitest";
import { run, start } from "../cli.js";

/** The sorts of words that must arrive, and those that must not. An exit is free to show the rest or not. */
const PUBLIC = {
  has: /^public$/,
  lacks: /^(?!public)/,
};
/** What the forge has deleted or replaced is never restored. */
const RESTORED = { has: /^(public|confidential)$/, lacks: /^(never|unstored|personal|deleted|earlier)/ };
const MAY_NEVER_LEAVE = /^(never|unstored|personal)$/;

/** Each history is made from a copy, since a mirror has only one. */
function copyOf({ root, dir }, name) {
  const [copy, remote] = [join(root, name), join(root, `${name}.git`)];
  execFileSync("cp", ["-a", dir, copy]);
  execFileSync("git", ["init", "--quiet", "--bare", remote]);
  return { copy, remote };
}

/** All files of all commits, with their names and the commits' messages. */
export function wholeHistory(gitDir) {
  return execFileSync("git", ["-C", gitDir, "cat-file", "--batch", "--batch-all-objects"], {
    maxBuffer: 2 ** 28,
  }).toString();
}

export function allFiles(dir) {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .map((entry) => entry.name + (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name)) : ""))
    .join("\n");
}

const publish =
  (...flags) =>
  async (world) => {
    const { copy, remote } = copyOf(world, `published${flags.join("")}`);
    expect(await world.cli("publish", copy, "--remote", remote, ...flags)).toMatchObject({ code: 0 });
    return wholeHistory(remote) + wholeHistory(join(copy, ".forge-sync/history.git"));
  };

const exportAs =
  (format, flag) =>
  async ({ cli, root, dir }) => {
    const out = join(root, `exported-${format}${flag}`);
    expect(await cli("export", dir, "--out", out, "--format", format, flag)).toMatchObject({ code: 0 });
    return allFiles(out);
  };

/** All that the target was sent. The plan is the same for every forge, so one stands for all. */
const restore = (flag, options) => async (world) => {
  // These servers' projects look alike, and the mirror would take them for one that it has filled already.
  const { copy } = copyOf(world, `restored${flag}`);
  const server = await startForgejo();
  onTestFinished(() => server.close());
  server.addProject("new/home", options);
  const sent = [];
  server.beforeRequest = ({ body }) => sent.push(body);
  const env = { NODE_EXTRA_CA_CERTS: server.caFile, HOME: world.root, TOKEN: server.token };
  const args = ["restore", copy, "--to", `${server.origin}/new/home`, "--token-env", "TOKEN", "--yes", flag];
  const { code, stdout, stderr } = await run(args, { env });
  expect(code, stdout + stderr).toBe(0);
  return sent.join("\n");
};

/** Asks every tool about every item and every word. */
async function askAssistant({ dir, env, words, project }) {
  const items = Array.from({ length: 8 }, (_, at) => [`#${at + 1}`, `!${at + 1}`]).flat();
  const calls = {
    brief: [{}],
    list: ["all", "closed", "deleted"].map((state) => ({ state })),
    // The answer may repeat the query, so that has only the start of a word.
    search: [...words.keys()].map((word) => ({ query: `${word.slice(0, -2)}*` })),
    show: items.flatMap((item) => [{ item }, { item, outline: true }]),
    diff: items.map((item) => ({ item })),
  };
  const hello = {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  const requests = [
    { method: "initialize", params: hello },
    { method: "tools/list" },
    ...Object.entries(calls).flatMap(([name, inputs]) =>
      inputs.map((input) => ({ method: "tools/call", params: { name, arguments: input } })),
    ),
  ];
  const { child, done } = start(["mcp", dir, "--me", project.forge.login], { env });
  child.stdin.end(
    requests.map((request, id) => `${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`).join(""),
  );
  const { stdout } = await done;
  const replies = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(replies).toHaveLength(requests.length);
  expect(
    replies
      .find(({ id }) => id === 1)
      .result.tools.map(({ name }) => name)
      .sort(),
  ).toEqual(Object.keys(calls).sort());
  return stdout;
}

export const EXPORT_FORMATS = ["html", "markdown", "gitea"];

export const EXITS = [
  { name: "publish --allow-private", take: publish("--allow-private"), ...PUBLIC },
  {
    name: "publish --attachments",
    take: publish("--allow-private", "--attachments"),
    ...PUBLIC,
    has: /^public/,
  },
  {
    name: "publish --everything",
    take: publish("--everything"),
    has: /^(?!never|unstored|personal)/,
    lacks: MAY_NEVER_LEAVE,
  },
  ...EXPORT_FORMATS.flatMap((format) => [
    { name: `export as ${format}`, take: exportAs(format, "--allow-private"), ...PUBLIC },
    {
      name: `export as ${format} --everything`,
      take: exportAs(format, "--everything"),
      ...(format === "gitea"
        ? RESTORED
        : { has: /^(public|confidential|deleted|earlier)/, lacks: MAY_NEVER_LEAVE }),
    },
  ]),
  { name: "restore into a public project", take: restore("--allow-private"), ...PUBLIC },
  { name: "restore into a private project", take: restore("--no-code", { private: true }), ...PUBLIC },
  { name: "restore --everything", take: restore("--everything", { private: true }), ...RESTORED },
  {
    name: "mcp",
    take: askAssistant,
    has: /^(public|confidential)$/,
    lacks: /^(never|unstored|deleted|earlier)/,
  },
];

/** A new command has to be named here, and to join `EXITS` if anything leaves by it. */
export const COMMANDS = {
  exits: ["publish", "export", "restore", "mcp"],
  // A test of their own holds these two to `publish`, which they call.
  publishOnSchedule: ["sync", "watch"],
  stayOnThisMachine: [
    "add",
    "remove",
    "service",
    "completion",
    "status",
    "brief",
    "snooze",
    "list",
    "show",
    "diff",
    "search",
    "forget",
    "serve",
    "runs",
    "help",
  ],
};
