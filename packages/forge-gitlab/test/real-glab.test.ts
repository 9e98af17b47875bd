// With REAL_GLAB=/abs/path/glab and REAL_GLAB_SUITE=1, the whole behaviour suite runs with that program making
// every request. It takes many minutes. `glab-login.test.ts` has the few tests that need only REAL_GLAB.
import { forgeSuite } from "@x/forge-suite";
import { describe } from "vitest";
import { adapter, throughGlab } from "./adapter.js";

const { REAL_GLAB: binary, REAL_GLAB_SUITE: isWanted } = process.env;

describe.runIf(binary && isWanted)(
  "through a real glab (needs REAL_GLAB and REAL_GLAB_SUITE)",
  { timeout: 600_000 },
  () => {
    forgeSuite({
      ...adapter,
      keepsOwnToken: true,
      forge: (server, name, options) =>
        adapter.forge(server, name, {
          ...options,
          ...throughGlab(server, { binary, withholdsToken: true }),
          timeoutMs: 5000,
        }),
    });
  },
);
