import { convergence, forgeSuite } from "@x/forge-suite";
import { describe } from "vitest";
import { adapter } from "./adapter.js";

forgeSuite(adapter);
describe("convergence", () => convergence(adapter, { count: 4, also: [115, 234, 441] }));
