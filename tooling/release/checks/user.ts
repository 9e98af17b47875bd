import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { run, scratch } from "../test/workspace.js";

/** What `npm run` and vitest add to the environment, as against the settings that lead to a registry. */
const NOT_THE_USERS =
  /^(npm_(?!config_)|npm_config_(global_|local_)?prefix$|npm_config_(user_agent|loglevel)$|NODE_(ENV|PATH)$|VITEST|TEST$)/i;

/** A registry for the `@x` scope, which fails the test if anything asks it. */
async function startForbiddenRegistry() {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    expect(asked, "requests for @x packages").toEqual([]);
  });
  return `http://127.0.0.1:${server.address().port}/`;
}

/** Someone with Node, npm and git, an empty project, and an empty global prefix. */
export async function newUser() {
  const [project, prefix, caches] = [scratch(), scratch(), inject("caches")];
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
  const path = process.env.PATH.split(delimiter).filter((dir) => !dir.includes("node_modules"));
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !NOT_THE_USERS.test(key))),
    PATH: path.join(delimiter),
    npm_config_prefix: prefix,
    npm_config_cache: join(caches, "npm"),
    npm_config_prefer_offline: "true",
    npm_config_update_notifier: "false",
    npm_config_audit: "false",
    PNPM_HOME: join(caches, "pnpm"),
    XDG_CACHE_HOME: join(caches, "cache"),
    XDG_STATE_HOME: join(caches, "state"),
  };
  const scope = `--@x:registry=${await startForbiddenRegistry()}`;
  return {
    project,
    prefix,
    npm: (...args) => run(["npm", scope, ...args], { cwd: project, env }),
    npx: (...args) => run(["npx", scope, ...args], { cwd: project, env }),
  };
}
