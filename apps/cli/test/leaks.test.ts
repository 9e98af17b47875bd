// A different word in every private place of every forge, looked for at every exit.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  bundleReader,
  listBundles,
  readIntactJson,
  readManifest,
  readRule,
  screenFile,
  VISITOR,
} from "@x/format";
import { git } from "@x/test-kit";
import { expect, it } from "vitest";
import { FORGES } from "../src/forges.js";
import { run, start } from "./cli.js";
import { COMMANDS, EXITS, EXPORT_FORMATS, wholeHistory } from "./leaks/exits.js";
import { plantedMirror } from "./leaks/planted-mirror.js";
import { RECIPES } from "./leaks/recipes.js";
import { until } from "./runner-setup.js";

/** The places that the forge declares and that take anything out of this mirror. */
function placesMet(dir, layout) {
  const rule = readRule(dir, readManifest(dir), layout, VISITOR);
  const files = [
    ...[...layout.projectFiles, ...layout.weeklyFiles].map((file) => [file, readIntactJson(join(dir, file))]),
    ...listBundles(dir, layout).flatMap((key) => {
      const read = bundleReader(dir, key);
      return key.kind.parts.map(({ file }) => [file, read(file), read]);
    }),
  ];
  const meets = (places) => files.flatMap((file) => screenFile({ ...rule, places }, ...file).leftOut);
  return [...meets(rule.places), ...rule.places.flatMap((place) => meets([place]))];
}

it.each(FORGES)(
  "no word leaves a mirror of $name where it must not",
  { timeout: 300_000 },
  async ({ name, normaliser }) => {
    const [faults, met] = [[], new Set()];
    for (const [title, recipe] of Object.entries(RECIPES).filter(([, { forge }]) => forge === name)) {
      const world = await plantedMirror(recipe);
      for (const place of placesMet(world.dir, normaliser.layout)) met.add(place);
      for (const exit of EXITS) {
        const left = (await exit.take(world)).toLowerCase();
        for (const [word, sort] of world.words) {
          if (exit.lacks.test(sort) && left.includes(word))
            faults.push(`${title}: ${exit.name} leaks ${word}`);
          if (exit.has.test(sort) && !left.includes(word))
            faults.push(`${title}: ${exit.name} loses ${word}`);
        }
      }
    }
    expect.soft(faults).toEqual([]);
    // A forge without a recipe fails here, and so does a private place without a word.
    expect(met.size).toBeGreaterThan(0);
    expect(normaliser.layout.privatePlaces.filter((place) => !met.has(place))).toEqual([]);
  },
);

it("every command and format is known to this test", async () => {
  const { stdout } = await run(["--help"]);
  const commands = stdout.split("Commands:")[1].match(/(?<=^ {2})[a-z-]+/gm);
  expect(commands.sort()).toEqual(
    [...FORGES.map(({ name }) => name), ...Object.values(COMMANDS).flat()].sort(),
  );
  const [, choices] = /choices:([^)]+)/.exec((await run(["export", "--help"])).stdout);
  expect(choices.match(/\w+/g)).toEqual(EXPORT_FORMATS);
});

it.each([
  ["sync", "allow_private", false],
  ["watch", "allow_private", false],
  ["sync", "everything", true],
])("%s with %s goes by the same rule", async (command, key, givesAll) => {
  const { server, root, dir, env, words } = await plantedMirror({
    ...RECIPES.GitLab,
    inFiles: () => undefined,
  });
  const [remote, config] = [join(root, "remote.git"), join(root, "config.toml")];
  git(root, "init", "--bare", remote);
  const settings = {
    gitlab: "acme/widgets",
    host: "localhost",
    dir,
    api_url: server.apiUrl,
    token_env: "TOKEN",
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = "${value}"`);
  writeFileSync(
    config,
    ["[[mirror]]", ...lines, `publish = { remote = "${remote}", ${key} = true }`].join("\n"),
  );
  const { output } = start([command, "--config", config], { env });
  await until(() => output.stdout.includes("pushed"));

  const history = wholeHistory(remote);
  const sorts = new Set(
    [...words].flatMap(([word, sort]) => (history.includes(word) ? sort.split(" ")[0] : [])),
  );
  expect([...sorts].sort()).toEqual(
    givesAll ? ["confidential", "deleted", "earlier", "public", "restricted"] : ["public"],
  );
  expect(output.stderr.match(/Left out.*/)?.[0]).toBe(
    givesAll
      ? undefined
      : "Left out: 2 confidential issues, 1 deleted item, 2 internal notes, 2 private references. For a private destination, --everything includes all that.",
  );
});
