// Runs the commands of the README and of each guide, and holds the page to what they print.
// `npm run guides` writes what they print into the pages instead.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { addSampleContent, startForgejo, startGitHub } from "@x/test-forge";
import { expect, it, onTestFinished } from "vitest";
import { ROOT, scratch } from "./workspace.js";

const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs/guides")).map((name) => `docs/guides/${name}`)];
/** A `console` block is a session. Any other block whose fence names a file is added to that file. */
const BLOCK = /^```(\w+)(?: (\S+))?\n(.*?)^```$/gms;

/** Times, hashes and counts of requests differ from run to run, so a page keeps those that it has. */
const VARYING = /\d{4}-\d\d-\d\d([T ][\d:.]+Z?)?|\b[\da-f]{7}\b|(?<=requests )\d+|(?<=complete +\d+ +)\d+ +/g;

/** A new user, for whom git.example.com is a GitHub with a project, and new.example.com a Forgejo with an empty one. */
async function newUser() {
  const [github, forgejo] = await Promise.all([startGitHub({ enterprise: true }), startForgejo()]);
  for (const forge of [github, forgejo]) onTestFinished(() => forge.close());
  addSampleContent(github.addProject("acme/widgets"));
  forgejo.addProject("acme/widgets", { private: true });
  const home = scratch();
  mkdirSync(join(home, "bin"));
  symlinkSync(join(ROOT, "apps/cli/bin/forge-sync.js"), join(home, "bin/forge-sync"));
  mkdirSync(join(home, "node_modules"));
  symlinkSync(join(ROOT, "packages"), join(home, "node_modules/@x"));
  const env = {
    PATH: `${home}/bin:${process.env.PATH}`,
    HOME: home,
    NODE_EXTRA_CA_CERTS: github.caFile,
    FORGE_TOKEN: github.token,
    NEW_TOKEN: forgejo.token,
  };
  const names = [
    ["git.example.com", github.host],
    ["new.example.com", forgejo.host],
    ["git.example.com", github.host.replace(":", "_")],
    ["git.example.com", "github.example"],
    ["new.example.com", "forgejo.example"],
    ["/home/me", home],
  ];
  const toReal = (text) => names.reduce((all, [shown, real]) => all.replaceAll(shown, real), text);
  const toShown = (text) => names.reduce((all, [shown, real]) => all.replaceAll(real, shown), text);

  async function run(command) {
    // A page that names any other server must fail here, before the command can reach it.
    expect(toReal(command)).not.toMatch(/:\/\/(?!127\.0\.0\.1:)|@\w+\.\w/);
    const isServer = command.startsWith("forge-sync serve");
    const child = spawn("sh", ["-c", `exec 2>&1; ${isServer ? "exec " : ""}${toReal(command)}`], {
      cwd: home,
      env,
    });
    onTestFinished(() => void child.kill());
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output += text;
      if (isServer && output.includes("Ctrl-C")) child.kill("SIGINT");
    });
    const [code] = await once(child, "close");
    expect(code, `${command}\n${output}`).toBe(0);
    return toShown(output).replace(/http:\/\/127\.0\.0\.1:\S+/, "http://127.0.0.1:PORT/KEY");
  }

  function append(file, text) {
    const path = join(home, file.replace("~/", ""));
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, toReal(text));
  }
  return { run, append };
}

/** An output whose last line is `…` is shown only that far. */
async function replay(session, user) {
  let result = "";
  for (const [, command, shown] of session.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
    const output = (await user.run(command)).replace(/ +$/gm, "");
    const lines = shown.split("\n").slice(0, -1);
    const cut = [...output.split("\n").slice(0, lines.length - 1), "…\n"].join("\n");
    const printed = lines.at(-1) === "…" ? cut : output;
    const isSame = printed.replace(VARYING, "") === shown.replace(VARYING, "");
    result += `$ ${command}\n${isSame ? shown : printed}`;
  }
  return result;
}

it.each(PAGES)("%s shows what its commands print", async (page) => {
  const user = await newUser();
  const text = readFileSync(join(ROOT, page), "utf8");
  let result = text;
  expect(text).toContain("```console\n$ ");
  for (const [block, language, file, content] of text.matchAll(BLOCK)) {
    if (file) user.append(file, content);
    if (language !== "console") continue;
    const session = await replay(content, user);
    result = result.replace(block, () => `\`\`\`console\n${session}\`\`\``);
  }
  await expect(result).toMatchFileSnapshot(join(ROOT, page));
});
