// `113ef64.tar.gz` has a folder for each forge, with what commit 113ef64 wrote for the project of `project.ts`:
// `mirror`, the snoozes in `state`, and for GitLab the exports `html` and `markdown`.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openMirror } from "@x/briefing";
import { ForgeClock, HOUR } from "@x/test-forge";
import { NORMALISERS, setUpMirror } from "@x/test-mirror";
import { makeProject, ME, START } from "./project.js";

/** The content of each file, by its path. */
export function filesBelow(dir) {
  const paths = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [path.slice(dir.length + 1), readFileSync(path, "utf8")]));
}

/** The released files, and a test forge whose project is as it was when they were written. */
export async function unpackReleased(provider) {
  const clock = new ForgeClock().freeze(START);
  const world = await setUpMirror(provider, { clock });
  const { forge, project, root, dir, read } = world;
  const items = await makeProject(project, () => clock.advance(HOUR));
  const archive = join(import.meta.dirname, "113ef64.tar.gz");
  execFileSync("tar", ["xzf", archive, "--strip-components=1", provider], { cwd: root });
  // The test forge has another port each time.
  const { host } = new URL(read("manifest.json").api_url);
  for (const [path, text] of Object.entries(filesBelow(dir)))
    if (text.includes(host)) writeFileSync(join(dir, path), text.replaceAll(host, forge.host));
  return { ...world, ...items, open: () => openMirror(dir, NORMALISERS, { me: [ME] }) };
}
