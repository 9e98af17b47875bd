import { describe } from "vitest";
import { changes } from "./changes.js";
import { destinations } from "./destinations.js";
import { earlier } from "./earlier.js";
import { faults } from "./faults.js";
import { format } from "./format.js";
import { gaps } from "./gaps.js";
import { losses } from "./losses.js";
import { races } from "./races.js";
import { resumption } from "./resumption.js";

export { adoption } from "./adoption.js";
export { convergence } from "./convergence.js";
export { released } from "./released.js";
export { setUp } from "./world.js";

/** Declares the tests that every forge must pass. `world.ts` says what an adapter is. */
export function forgeSuite(adapter) {
  for (const topic of [format, changes, races, losses, earlier, faults, gaps, resumption, destinations]) {
    describe(topic.name, () => topic(adapter));
  }
}
