import { cpSync, lstatSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { httpsTransport } from "@x/forge-http";
import { checkMirror, syncMirror } from "@x/mirror";
import { ForgeClock, MINUTE } from "@x/test-forge";
import { scratch as scratchDirectory } from "@x/test-kit";
import { expect, onTestFinished } from "vitest";

/**
 * A test forge with one project, and a directory to mirror it in. Time stands still unless moved.
 *
 * An adapter has the forge's `layout`; `start(options)`, which starts its test forge; `forge(server, name,
 * options)`, which gives what `@x/mirror` wants; and `essence(json)`, which drops what is no change.
 * `convergence.ts` tells of further members.
 */
export async function setUp(adapter, content = { issues: 3, reviews: 2 }, serverOptions = {}) {
  const clock = new ForgeClock().freeze("2026-03-02T09:00:00Z");
  const server = await adapter.start({ clock, ...serverOptions });
  const scratch = scratchDirectory();
  onTestFinished(() => server.close());
  const project = server.addProject("acme/widgets").seed(content);
  const dir = join(scratch, "mirror");
  const transport = httpsTransport({ ca: server.ca });
  const read = (path) => JSON.parse(readFileSync(join(dir, path), "utf8"));
  const kindOf = (item) => adapter.layout.kinds.find(({ isReview }) => isReview === (item.kind === "review"));

  /** As a new process would make it. */
  const forge = ({ name = "acme/widgets", ...options } = {}) =>
    adapter.forge(server, name, { token: server.token, apiUrl: server.apiUrl, transport, clock, ...options });

  /** Runs a sync `afterMs` from now. The server's log then holds its requests alone. */
  function sync({ afterMs = 10 * MINUTE, into = dir, ...options } = {}) {
    clock.advance(afterMs);
    server.log.clear();
    return syncMirror(into, forge(options), { clock, ...options });
  }

  const bundle = (item) =>
    Object.fromEntries(kindOf(item).files.map((file) => [file, read(`${item.dir}/${file}`)]));

  function expectFiles(item, essence) {
    const expected = project.expectedBundle(item.kind, item.number);
    expect(essence(bundle(item)), item.dir).toEqual(essence(expected));
  }

  const expectBundle = (item) => expectFiles(item, adapter.essence);

  function expectIndex() {
    const open = [...project.openItems("issue"), ...project.openItems("review")];
    expect(read("index.json").map((row) => [row.raw_paths[0], row.updated_at, row.details])).toEqual(
      open.map((item) => [`${item.dir}/${kindOf(item).files[0]}`, item.updatedAt, "current"]),
    );
  }

  /** The mirror is complete, and its index, open lists and these items' bundles equal the forge's. */
  function expectMirrored(items = project.openItems(), essence = adapter.essence) {
    expect(checkMirror(dir, [adapter.layout], { deep: true })).toMatchObject({
      state: "complete",
      problems: [],
    });
    expectIndex();
    for (const kind of ["issue", "review"]) {
      const rows = project.openItems(kind).map(({ number }) => project.expectedRow(kind, number));
      expect(adapter.essence(read(kindOf({ kind }).openList))).toEqual(adapter.essence(rows));
    }
    for (const item of items) expectFiles(item, essence);
  }

  const paths = () => readdirSync(dir, { recursive: true }).sort();
  const files = () => paths().filter((path) => lstatSync(join(dir, path)).isFile());

  /** Each file's inode and content. A file that is replaced gets a new inode. */
  const snapshot = (pattern = /^[^.]/) =>
    Object.fromEntries(
      files()
        .filter((path) => pattern.test(path) && path !== "manifest.json")
        .map((path) => [path, `${lstatSync(join(dir, path)).ino} ${readFileSync(join(dir, path), "utf8")}`]),
    );

  /** Gives a function that puts the mirror back to what `kill -9` would leave of it now. */
  function killPoint() {
    const copy = join(scratch, "killed");
    cpSync(dir, copy, { recursive: true, filter: (source) => !/\/(lock|staging)$/.test(source) });
    return () => {
      rmSync(dir, { recursive: true });
      renameSync(copy, dir);
    };
  }

  /** Matches the requests for one item's own files. */
  const requestsFor = (item) => {
    const collections = item.kind === "issue" ? "issues" : "(pulls|merge_requests)";
    return new RegExp(`/${collections}/${item.number}([/?]|$)`);
  };

  return {
    ...{ server, project, clock, scratch, dir, forge, sync, read, bundle, kindOf, paths, files, snapshot },
    ...{ expectBundle, expectIndex, expectMirrored, requestsFor, killPoint },
    manifest: () => read("manifest.json"),
    meta: (item) => read(`${item.dir}/sync-meta.json`),
    status: (options) => checkMirror(dir, [adapter.layout], options),
    everything: () =>
      files()
        .map((path) => readFileSync(join(dir, path), "utf8"))
        .join("\n"),
  };
}

/** Runs `action` once, just before the forge answers the nth request that matches. */
export function before(server, pattern, action, nth = 1) {
  let seen = 0;
  server.beforeRequest = (request) => (pattern.test(request.url) && ++seen === nth ? action() : undefined);
  return { happened: () => seen >= nth };
}

export const BUNDLES = /^[a-z-]+\/\d+\//;
