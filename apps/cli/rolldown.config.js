import { readFileSync } from "node:fs";
import { defineConfig } from "rolldown";

/** SQLite's loader reads its WebAssembly from `__dirname`, which an ES module does not have. */
const sqliteWasm = {
  name: "sqlite-wasm",
  transform: {
    filter: { id: /node-sqlite3-wasm\.js$/ },
    handler(code, id) {
      const source = readFileSync(id.replace(/js$/, "wasm"));
      this.emitFile({ type: "asset", fileName: "node-sqlite3-wasm.wasm", source });
      return code.replaceAll("__dirname", "import.meta.dirname");
    },
  },
};

export default defineConfig({
  input: "src/main.ts",
  platform: "node",
  resolve: { conditionNames: ["@x/source", "node", "default"] },
  plugins: [sqliteWasm],
  output: { dir: "dist", format: "esm", cleanDir: true },
});
