import { describe } from "vitest";
import { changes } from "./changes.js";
import { destinations } from "./destinations.js";
import { earlier } from "./earlier.js";
import { faults } from "./faults.js";
import { format } from "./format.js";
import { gaps } from "./gaps.js";
import { losses } from "./losses.js";
import { names } from "./names.js";
import { races } from "./races.js";
import { resumption } from "./resumption.js";
import { rollback } from "./rollback.js";

export { adoption } from "./adoption.js";
export { code, releaseFiles } from "./code.js";
export { convergence } from "./convergence.js";
export { matrix } from "./matrix/index.js";
export { uploadMatrix } from "./matrix/uploads.js";
export { released } from "./released.js";
export { meaningless, NEW_VALUE, valueTable } from "./values.js";
export { setUp } from "./world.js";

/** Declares the tests that every forge must pass. `world.ts` says what an adapter is. */
export function forgeSuite(adapter) {
  for (const topic of [
    format,
    changes,
    races,
    losses,
    rollback,
    earlier,
    names,
    faults,
    gaps,
    resumption,
    destinations,
  ]) {
    describe(topic.name, () => topic(adapter));
  }
}
