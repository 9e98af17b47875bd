import { setUpGlab } from "@x/test-forge";
import { setUpMirror } from "@x/test-mirror";
import { run, start } from "./cli.js";

/** A test forge with one project, and the command line that mirrors it. `way` is how it is reached. */
export async function setUp(way = "github", content = { issues: 3, reviews: 1 }, options = {}) {
  const provider = way.startsWith("github") ? "github" : "gitlab";
  const {
    forge: server,
    project,
    root,
    dir,
    read,
  } = await setUpMirror(provider, { seed: content, ...options });
  const env = {
    NODE_EXTRA_CA_CERTS: server.caFile,
    TOKEN: server.token,
    ...(way === "glab" && setUpGlab(server).env),
  };
  const api = ["--api-url", server.apiUrl];
  const args = {
    github: ["github", "acme/widgets", dir, ...api, "--token-env", "TOKEN"],
    "github-anonymous": ["github", "acme/widgets", dir, ...api],
    gitlab: ["gitlab", "localhost", "acme/widgets", dir, ...api, "--token-env", "TOKEN"],
    glab: ["gitlab", "localhost", "acme/widgets", dir],
  }[way];
  return {
    ...{ server, project, root, dir, env, args, read },
    sync: (more = [], options = {}) => run([...args, ...more], { env, ...options }),
    startSync: (more = []) => start([...args, ...more], { env }),
    status: (...more) => run(["status", dir, ...more]),
  };
}
