// The root's `prepare` script: bundles the CLI when npm installs the repository from a git URL.
// npm runs it twice in its clone, where nothing of the workspace is installed, so this is plain JavaScript.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";

const { name, packageManager } = JSON.parse(readFileSync("package.json", "utf8"));

/** What npm was told about the user's install, which would misdirect ours. */
const OUTER_SETTING = /^npm_config_(global|prefix|location|package|call)$/i;

function npm(args, cwd) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !OUTER_SETTING.test(key)));
  execFileSync("npm", args, { cwd, env, stdio: "inherit" });
}

function bundle() {
  if (!existsSync("apps/cli/node_modules")) {
    const install = ["install", "--frozen-lockfile", "--ignore-scripts", "--prod", "--filter-prod=@x/cli..."];
    npm(["exec", "--yes", `--package=${packageManager}`, "--", "pnpm", ...install]);
  }
  npm(["run", "build"], "apps/cli");
}

/**
 * Under `--global`, npm's first pass over its clone replaces the package's directory with a link to the clone.
 * The second would unpack through that link, and then delete the clone. So put the directory back between them.
 */
function unlinkClone() {
  const {
    npm_config_global_prefix: prefix,
    npm_config_cache: cache,
    _PACOTE_NO_PREPARE_: firstPass,
  } = process.env;
  if (firstPass || !prefix || !cache) return;
  const installed = join(prefix, "lib/node_modules", name);
  if (!existsSync(installed) || !lstatSync(installed).isSymbolicLink()) return;
  // A link to a checkout, as `npm link` makes, is meant to stay. Clones are in npm's cache.
  const target = realpathSync(installed);
  if (target !== process.cwd() || !target.startsWith(realpathSync(cache))) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

// pnpm runs this after every install in a checkout, where turbo does the building.
if (!basename(process.env.npm_execpath ?? "").startsWith("pnpm")) {
  bundle();
  unlinkClone();
}
