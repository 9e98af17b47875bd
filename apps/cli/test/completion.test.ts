import { spawnSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "@x/test-kit";
import { Command } from "commander";
import { expect, it } from "vitest";
import { complete } from "../src/completion/complete.js";
import { declareBriefCommands } from "../src/declare/brief.js";
import { declareForgeCommand } from "../src/declare/forge.js";
import { declareAddCommands } from "../src/declare/setup.js";
import { FORGES } from "../src/forges.js";
import { BIN } from "./cli.js";

const program = new Command();
for (const forge of FORGES) declareForgeCommand(program, forge);
declareAddCommands(program);
declareBriefCommands(program);
const offered = async (line) =>
  (await complete(program, line.split(" "))).map((each) => each.split("\t")[0]).join(" ");

it.each([
  ["git", "github gitlab gitea"],
  ["gitea --allow", "--allow-http"],
  ["github --allow", ""],
  ["brief --format ", "text markdown html json"],
  ["brief --format=m", "--format=markdown"],
  ["brief --format = m", "markdown"],
  ["brief --since ", ""],
  ["brief one two ", ":files"],
  ["add --dir=", ":files"],
  ["gitlab host --concurrency 2 ", ""],
  ["gitea localhost : 3000 a/b ", ":files"],
  ["gitea host --api-url http : //me @ host : 1 ", ""],
  ["gitlab host --wait a/b ", ":files"],
])("after %j it offers %j", async (line, expected) => {
  expect(await offered(line)).toBe(expected);
});

it("offers the configured mirrors to remove", async () => {
  const config = join(scratch(), "config.toml");
  const entries = ["a/one", "a/two", "a/two"].map(
    (name, at) => `[[mirror]]\ngithub = "${name}"\ndir = "/srv/${at}"\n`,
  );
  writeFileSync(config, entries.join(""));
  expect(await offered(`remove --config ${config} `)).toBe("a/one /srv/1 /srv/2");
});

it.for([
  [
    "bash",
    'eval "$(forge-sync completion bash)"; COMP_WORDS=(forge-sync status --max); COMP_CWORD=2; _forge_sync forge-sync --max; echo $COMPREPLY',
  ],
  [
    "zsh",
    'compdef() { :; }; _describe() { print -l -- $lines; }; eval "$(forge-sync completion zsh)"; words=(forge-sync status --max); CURRENT=3 PREFIX=--max _forge-sync',
  ],
  ["fish", "forge-sync completion fish | source; complete -C 'forge-sync status --max'"],
])("the script for %s asks the program", ([shell, script], { skip }) => {
  const home = scratch();
  symlinkSync(BIN, join(home, "forge-sync"));
  const env = { HOME: home, PATH: `${home}:${process.env.PATH}` };
  const { error, stdout } = spawnSync(shell, ["-c", script], { env, encoding: "utf8" });
  skip(error?.code === "ENOENT", `${shell} is not installed`);
  expect(stdout).toMatch(/^--max-age\b.*\n$/);
});
