import { Ledger, RequestCoordinator } from "@x/ledger";
import { scratch } from "@x/test-kit";

export { scratch };

/** The directory of a closed file ledger, to which `fill` has been done through a coordinator. */
export async function fileLedger(fill, dir = scratch(), options = {}) {
  const ledger = await Ledger.open(dir, options);
  await fill(new RequestCoordinator({ ledger })).finally(() => ledger.close());
  return dir;
}
