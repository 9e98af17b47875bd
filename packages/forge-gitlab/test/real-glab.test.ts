// With REAL_GLAB=/abs/path/glab, the whole behaviour suite runs through that program. It takes many minutes.
import { forgeSuite } from "@x/forge-suite";
import { describe } from "vitest";
import { adapter, throughGlab } from "./adapter.js";

const binary = process.env.REAL_GLAB;

describe.runIf(binary)("through a real glab", { timeout: 600_000 }, () => {
  forgeSuite({
    ...adapter,
    keepsOwnToken: true,
    forge: (server, name, options) =>
      adapter.forge(server, name, { ...options, ...throughGlab(server, { binary }), timeoutMs: 5000 }),
  });
});
