import { convergence, forgeSuite } from "@x/forge-suite";
import { describe } from "vitest";
import { giteaAdapter } from "./adapter.js";

forgeSuite(giteaAdapter);
describe("convergence", () => convergence(giteaAdapter, { count: 4 }));
