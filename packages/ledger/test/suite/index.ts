/** What every store must do. @x/ledger-postgres runs these tests too. */
import { testOutcomes } from "./outcomes.js";
import { testService } from "./service.js";
import { testWaiting } from "./waiting.js";

/** `open()` gives a `coordinator` on an empty store, and `restart()`, which closes it and gives the next. */
export function testStore(open) {
  testOutcomes(open);
  testWaiting(open);
  testService(open);
}
