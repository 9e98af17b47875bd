import { accessOf, type Forge } from "@x/mirror";
import type { GitLabAccount } from "./account.js";
import { connect } from "./connection.js";
import { gitlabNormaliser } from "./model/item.js";
import { checkProject } from "./names.js";
import { describeRow, summarise } from "./rows.js";

/** A project, as `@x/mirror` wants it. This checks the name and makes no request. */
export function gitlab(project: string, { account }: { account: GitLabAccount }): Forge {
  const name = checkProject(project);
  return {
    normaliser: gitlabNormaliser,
    identity: `${account.host}/${name}`,
    ...accessOf(account),
    // It is also true of glab's login, which has no token that we know.
    authenticated: true,
    // A note moves `updated_at` only if that is over a minute old.
    settleMs: 60_001,
    connect: (options) => connect(account, name, options),
    describe: describeRow,
    summarise,
  };
}
