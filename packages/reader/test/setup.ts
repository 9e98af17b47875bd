import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { openMirror } from "@x/briefing";
import { people } from "@x/test-forge";
import { frozenClock, NORMALISERS, setUpMirror } from "@x/test-mirror";
import { onTestFinished } from "vitest";
import { exportMirrors, serve } from "../src/index.js";
import { attribute, elements, textOf, withClass } from "./dom.js";

export const FORGES = ["github", "gitlab", "forgejo"];
export const normaliserOf = (name) => NORMALISERS.find(({ provider }) => provider === name);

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
  const world = await setUpMirror(provider, { name, clock: frozenClock() });
  const { project, clock, root: scratch, dir, storage } = world;
  const out = join(scratch, "out");
  const open = (who) => openMirror(dir, NORMALISERS, { me: [people.maintainer], ...who });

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
    ...world,
    ...{ scratch, out, open, attach, start },
    /** An item's address from the top of the site. */
    pathOf: (ref) => `${project.identity.toLowerCase().replace(/\W+/g, "-")}/${ref.dir}`,
    export: (options) => exportMirrors([open()], out, options),
  };
}

/** The buttons of a page that change something, each with what a browser would send for it. */
export function buttonsOf(html) {
  const forms = elements(html, "form").filter((form) => attribute(form, "method") === "post");
  return forms.map((form) => {
    const controls = elements(form).filter((each) => attribute(each, "name") !== undefined);
    return {
      text: textOf(elements(form, "button")[0]),
      action: attribute(form, "action"),
      fields: Object.fromEntries(controls.map((each) => [attribute(each, "name"), attribute(each, "value")])),
    };
  });
}
