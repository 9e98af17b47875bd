import { accessOf, type Forge } from "@x/mirror";
import type { ForgejoAccount } from "./account.js";
import { connect } from "./connection.js";
import { forgejoNormaliser } from "./model/item.js";
import { checkRepository } from "./names.js";
import { describeRow, dropCounters, summarise } from "./rows.js";

/** A repository, as `@x/mirror` wants it. This checks the name and makes no request. */
export function forgejo(repository: string, { account }: { account: ForgejoAccount }): Forge {
  const name = checkRepository(repository);
  return {
    normaliser: forgejoNormaliser,
    identity: `${account.host}/${name}`,
    ...accessOf(account),
    // Times are whole seconds.
    settleMs: 1000,
    connect: (options) => connect(account, name, options),
    describe: (_kind, row) => describeRow(row),
    summarise,
    dropNoise: dropCounters,
  };
}
