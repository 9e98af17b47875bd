import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "rolldown";

/** The reader's styles and scripts are files, which go beside the bundle. */
const readerAssets = {
  name: "reader-assets",
  transform: {
    filter: { id: /reader\/src\/assets\.ts$/ },
    handler(code, id) {
      const dir = join(id, "../../assets");
      for (const name of readdirSync(dir)) {
        this.emitFile({ type: "asset", fileName: `assets/${name}`, source: readFileSync(join(dir, name)) });
      }
      return code.replace("../assets/", "./assets/");
    },
  },
};

function notice(dir) {
  const { name, version, license } = JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));
  const files = readdirSync(dir).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file.`);
  const texts = files.map((file) => readFileSync(join(dir, file), "utf8").trim());
  return [`===== ${name} ${version} (${license}) =====`, ...texts].join("\n\n");
}

/** The licences of bundled packages ask that their text goes with every copy. */
const licenceNotices = {
  name: "licence-notices",
  generateBundle(_options, bundle) {
    const ids = Object.values(bundle).flatMap((file) => file.moduleIds ?? []);
    const dirs = new Set(ids.flatMap((id) => /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []));
    const source = `${[...dirs].map(notice).sort().join("\n\n")}\n`;
    this.emitFile({ type: "asset", fileName: "THIRD-PARTY-NOTICES.txt", source });
  },
};

/** commander loads node:child_process at every start, but needs it only for commands that are other programs. */
const lazyChildProcess = {
  name: "lazy-child-process",
  transform: {
    filter: { id: /commander\/lib\/command\.js$/ },
    handler: (code) =>
      code
        .replace(/^const childProcess = .*$/m, "")
        .replaceAll("childProcess.spawn(", 'require("node:child_process").spawn('),
  },
};

export default defineConfig({
  input: "src/main.ts",
  platform: "node",
  resolve: { conditionNames: ["@x/source", "node", "default"] },
  plugins: [lazyChildProcess, readerAssets, licenceNotices],
  // As CommonJS, every command starts 10 to 20 ms sooner than as ES modules.
  output: {
    dir: "dist",
    format: "cjs",
    strict: true,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    cleanDir: true,
    // What every command needs is one file, since each further file costs a look-up and a read.
    codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] },
    // Node scans all that it loads. Names are kept, so that a stack trace stays readable.
    minify: { compress: false, mangle: false },
  },
});
