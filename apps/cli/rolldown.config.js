import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build, defineConfig } from "rolldown";
import siteSearch from "../../packages/reader/rolldown.config.js";
import { licenceNotices } from "../../tooling/config/licence-notices.js";

/** The reader's styles and scripts are files, which go beside the bundle. */
const readerAssets = {
  name: "reader-assets",
  transform: {
    filter: { id: /reader\/src\/assets\.ts$/ },
    async handler(code, id) {
      const dir = join(id, "../../assets");
      for (const name of readdirSync(dir)) {
        this.emitFile({ type: "asset", fileName: `assets/${name}`, source: readFileSync(join(dir, name)) });
      }
      // An install from a git URL builds no library, so the site's search is bundled here too.
      const { output } = await build({ ...siteSearch, write: false });
      this.emitFile({ type: "asset", fileName: "assets/search.js", source: output[0].code });
      return code.replace(/\.\.\/(assets|dist)\//g, "./assets/");
    },
  },
};

const temml = createRequire(new URL("../../packages/reader/", import.meta.url)).resolve("temml");

/** The reader loads its library for mathematics only when a text has a formula, so that goes beside the bundle too. */
const lazyMath = {
  name: "lazy-math",
  transform: {
    filter: { id: /reader\/src\/markdown\/math\.ts$/ },
    handler(code) {
      this.emitFile({ type: "asset", fileName: "temml.cjs", source: readFileSync(temml) });
      return code.replace('("temml")', '("./temml.cjs")');
    },
  },
};

const notices = {
  name: "licence-notices",
  generateBundle(_options, bundle) {
    const source = licenceNotices([temml, ...Object.values(bundle).flatMap((file) => file.moduleIds ?? [])]);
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
  plugins: [lazyChildProcess, lazyMath, readerAssets, notices],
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
