import { defineConfig } from "rolldown";

export default defineConfig({
  input: "src/main.ts",
  platform: "node",
  resolve: { conditionNames: ["@x/source", "node", "default"] },
  output: { dir: "dist", format: "esm", cleanDir: true },
});
