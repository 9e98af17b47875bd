import { createHash } from "node:crypto";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { openMirror } from "@x/briefing";
import { forgejo, ForgejoAccount, forgejoNormaliser } from "@x/forge-forgejo";
import { github, GitHubAccount, githubNormaliser } from "@x/forge-github";
import { gitlab, GitLabAccount, gitlabNormaliser } from "@x/forge-gitlab";
import { httpsTransport } from "@x/forge-http";
import { syncMirror } from "@x/mirror";
import { ForgeClock, MINUTE, people, startForgejo, startGitHub, startGitLab } from "@x/test-forge";
import { onTestFinished } from "vitest";
import { exportMirrors, serve } from "../src/index.js";
import { elements, textOf, withClass } from "./dom.js";

export const FORGES = ["github", "gitlab", "forgejo"];

/** A picture of one pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);

/** The text of every file below a directory, by its relative path. */
export function filesBelow(dir) {
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(dir, path), readFileSync(path, "utf8")]));
}

export const titles = (html) => withClass(html, "title").map(textOf);
export const mainText = (html) => textOf(elements(html, "main")[0]);

/** A test forge with an empty project, and the means to mirror, serve and export it. Time stands still. */
export async function setUp(provider = "github", name = "acme/widgets") {
  const clock = new ForgeClock().freeze("2026-03-02T09:00:00Z");
  const forge = await { github: startGitHub, gitlab: startGitLab, forgejo: startForgejo }[provider]({
    clock,
  });
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "forge-sync-test-")));
  onTestFinished(async () => {
    await forge.close();
    rmSync(scratch, { recursive: true, force: true });
  });
  const project = forge.addProject(name);
  const [dir, out] = [join(scratch, "mirror"), join(scratch, "out")];
  const storage = { cacheDir: join(scratch, "cache"), stateDir: join(scratch, "state") };
  const transport = httpsTransport({ ca: forge.ca });
  const open = (who) =>
    openMirror(dir, [githubNormaliser, gitlabNormaliser, forgejoNormaliser], {
      me: [people.maintainer],
      ...who,
    });

  async function sync({ closed = true, ...options } = {}) {
    clock.advance(2 * MINUTE);
    const access = { token: forge.token, apiUrl: forge.apiUrl, transport, clock, concurrency: 1 };
    const source = {
      github: () => github(project.path, { account: new GitHubAccount(access), closed }),
      gitlab: () => gitlab(project.path, { account: new GitLabAccount(forge.hostname, access) }),
      forgejo: () => forgejo(project.path, { account: new ForgejoAccount("localhost", access) }),
    }[provider]();
    await syncMirror(dir, source, { clock, ...options });
    clock.advance(2 * MINUTE);
  }

  /** Replaces a mirrored file as a sync would: by rename. `change` alters its value in place. */
  function edit(path, change) {
    const value = JSON.parse(readFileSync(join(dir, path), "utf8"));
    change(value);
    writeFileSync(join(scratch, "edited"), JSON.stringify(value));
    renameSync(join(scratch, "edited"), join(dir, path));
  }

  /** Stores uploads, each given as [link, content type, content], in the mirror's documented format. */
  function attach(...uploads) {
    mkdirSync(join(dir, "attachments"), { recursive: true });
    const entries = uploads.map(([link, content_type, content]) => {
      const sha256 = createHash("sha256").update(content).digest("hex");
      writeFileSync(join(dir, "attachments", sha256), content);
      return [link, { file: `attachments/${sha256}`, sha256, bytes: content.length, content_type }];
    });
    writeFileSync(join(dir, "attachments/index.json"), JSON.stringify(Object.fromEntries(entries)));
  }

  async function start(mirrors = [open()], options = {}) {
    const reader = await serve(mirrors, { ...storage, clock, ...options });
    onTestFinished(() => reader.close());
    const get = (path, init) => fetch(new URL(path, reader.url), init);
    const post = (path, fields, headers = { origin: new URL(reader.url).origin }) =>
      get(path, { method: "POST", body: new URLSearchParams(fields), headers });
    return { ...reader, get, post, page: async (path = "") => (await get(path)).text() };
  }

  return {
    ...{ forge, project, clock, scratch, dir, out, storage, open, sync, edit, attach, start },
    /** An item's address from the top of the site. */
    pathOf: (ref) => `${project.identity.toLowerCase().replace(/\W+/g, "-")}/${ref.dir}`,
    export: (options) => exportMirrors([open()], out, options),
  };
}
