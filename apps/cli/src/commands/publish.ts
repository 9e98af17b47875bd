import { printable } from "@x/format";
import { publishMirror, type Snapshot } from "@x/runner/publish";
import { printFailure } from "../exit.js";
import { FORGES } from "../forges.js";
import { interruptSignal } from "../interrupt.js";

export interface PublishFlags {
  remote?: string;
  branch?: string;
  allowPrivate?: boolean;
  nowPrivate?: boolean;
  attachments?: boolean;
  everything?: boolean;
}

function onSnapshot({ commit, summary }: Snapshot): void {
  console.log(
    commit
      ? `Committed ${commit.slice(0, 7)}: ${summary ?? ""}`
      : "No item has changed since the last commit.",
  );
}

export async function publishCommand(dir: string, flags: PublishFlags): Promise<void> {
  const options = {
    ...flags,
    forges: FORGES,
    onSnapshot,
    onWarning: printFailure,
    signal: interruptSignal(),
  };
  const { remote, branch, head } = await publishMirror(dir, options);
  if (remote !== null) console.log(printable(`${remote} has ${head.slice(0, 7)} on ${branch}.`));
}
