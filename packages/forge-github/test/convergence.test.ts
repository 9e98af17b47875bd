import { convergence } from "@x/forge-suite";
import { adapter } from "./adapter.js";

convergence(adapter);
