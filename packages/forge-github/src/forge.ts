import { accessOf, type Forge } from "@x/mirror";
import { GitHubAccount } from "./account.js";
import { connect } from "./connection.js";
import { DISCUSSION } from "./layout.js";
import { githubNormaliser } from "./model/item.js";
import { checkRepository } from "./names.js";
import { describeDiscussion, describeRow, dropCounters, summarise } from "./rows.js";

export interface GitHubOptions {
  /** Default: anonymous, on github.com. */
  account?: GitHubAccount;
  /** Also backfill the closed items. Default: false. */
  closed?: boolean;
}

/** A repository, as `@x/mirror` wants it. This checks the name and makes no request. */
export function github(repository: string, options: GitHubOptions = {}): Forge {
  const name = checkRepository(repository);
  const { account = new GitHubAccount(), closed = false } = options;
  return {
    normaliser: githubNormaliser,
    identity: name,
    ...accessOf(account),
    settleMs: 1000,
    connect: (connectOptions) => connect(account, name, closed, connectOptions),
    describe: (kind, row) => (kind === DISCUSSION ? describeDiscussion(row) : describeRow(row)),
    summarise,
    dropNoise: dropCounters,
  };
}
