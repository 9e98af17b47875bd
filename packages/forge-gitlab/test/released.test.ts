import { adoption, released } from "@x/forge-suite";
import { adapter } from "./adapter.js";

released(adapter);
adoption(adapter);
