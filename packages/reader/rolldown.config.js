// Bundles the search of an exported site, so that it runs the same code as every other view.
import { join } from "node:path";
import { licenceNotices } from "../../tooling/config/licence-notices.js";

export default {
  input: join(import.meta.dirname, "browser/search.js"),
  resolve: { conditionNames: ["@x/source", "default"] },
  output: {
    file: "dist/search.js",
    format: "iife",
    minify: true,
    postBanner: ({ moduleIds }) => `/*\n${licenceNotices(moduleIds)}*/`,
  },
};
