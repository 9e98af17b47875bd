import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { forgejoProvider } from "@x/forge-forgejo";
import { githubProvider } from "@x/forge-github";
import { gitlabProvider } from "@x/forge-gitlab";
import { httpsTransport } from "@x/forge-http";
import { scratch, setEnv } from "@x/test-kit";
import { startForge } from "@x/test-mirror";
import { addMirror, removeMirror, syncAdded } from "../src/index.js";

const forges = [githubProvider, gitlabProvider, forgejoProvider];

/** `root` is where people see the server, and `api` where its API is. No request goes to either. */
export const SERVERS = {
  "github.com": { kind: "github", root: "https://github.com", api: "https://api.github.com" },
  "ghe.com": { kind: "github", root: "https://acme.ghe.com", api: "https://api.acme.ghe.com" },
  "Enterprise Server": { kind: "github", root: "https://git.example", api: "https://git.example/api/v3" },
  "gitlab.com": { kind: "gitlab", root: "https://gitlab.com", api: "https://gitlab.com/api/v4" },
  "GitLab below a path": {
    kind: "gitlab",
    root: "https://git.example/lab",
    api: "https://git.example/lab/api/v4",
  },
  Codeberg: { kind: "forgejo", root: "https://codeberg.org", api: "https://codeberg.org/api/v1" },
  "Forgejo on a port": {
    kind: "forgejo",
    root: "https://git.example:3000",
    api: "https://git.example:3000/api/v1",
  },
  "Gitea below a path": {
    ...{ kind: "forgejo", root: "https://git.example/a/tea", api: "https://git.example/a/tea/api/v1" },
    options: { flavour: "gitea", requiresSignIn: true },
  },
};

/** A home directory, and a test forge that answers for one of `SERVERS`. Every other address gives a 404. */
export async function setUpAdd(server, projectOptions = {}) {
  const { kind, root, api, options: forgeOptions } = SERVERS[server];
  const forge = await startForge(kind, forgeOptions);
  const name = kind === "gitlab" ? "acme/tools/widgets" : "acme/widgets";
  const project = forge.addProject(name, projectOptions).seed({ issues: 1 });
  const home = scratch();
  setEnv("HOME", home);
  for (const each of ["CONFIG", "DATA", "STATE"]) setEnv(`XDG_${each}_HOME`, "");
  setEnv("TOKEN", forge.token);
  const [requests, notes, loopback] = [[], [], httpsTransport({ ca: forge.ca })];
  async function transport(url, headers, ...rest) {
    requests.push({ url: url.href, hasToken: JSON.stringify(headers).includes(process.env.TOKEN) });
    if (!url.href.startsWith(`${api}/`)) return { status: 404, headers: {}, body: Buffer.from("<html>") };
    return loopback(new URL(forge.apiUrl + url.href.slice(api.length)), headers, ...rest);
  }
  const config = join(home, "config.toml");
  const options = { forges, transport, config, cwd: home, onNote: (note) => notes.push(note) };
  return {
    ...{ forge, project, name, root, api, home, requests, notes, options, url: `${root}/${name}` },
    add: (url, more) => addMirror(url, { ...options, settings: { tokenEnv: "TOKEN" }, ...more }),
    sync: (added) => syncAdded(added, options),
    remove: (given) => removeMirror(given, options),
    text: () => (existsSync(config) ? readFileSync(config, "utf8") : undefined),
    write: (text) => writeFileSync(config, text),
  };
}
