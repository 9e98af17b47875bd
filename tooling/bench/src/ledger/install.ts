import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * Loads a peer that is large or compiles for minutes. It is installed on first use, outside the workspace's
 * lockfile. `lastFile` is one that the package has only once it is complete.
 */
export function installPeer(name: string, version: string, lastFile = "package.json"): unknown {
  const dir = `${name.replace("/", "+")}-${version}-abi${process.versions.modules}`;
  const cache = fileURLToPath(new URL(`../../node_modules/.cache/${dir}`, import.meta.url));
  if (!existsSync(join(cache, "node_modules", name, lastFile))) {
    console.error(`Installing ${name}. This can take a few minutes, once.`);
    mkdirSync(cache, { recursive: true });
    writeFileSync(join(cache, "package.json"), "{}");
    execFileSync("npm", ["install", "--prefix", cache, "--no-audit", "--no-fund", `${name}@${version}`], {
      env: { ...process.env, npm_config_build_from_source: "true" },
      stdio: ["ignore", 2, 2],
    });
  }
  return createRequire(join(cache, "package.json"))(name);
}
