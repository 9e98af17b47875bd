import { forgeSuite } from "@x/forge-suite";
import { adapter } from "./adapter.js";

forgeSuite(adapter);
