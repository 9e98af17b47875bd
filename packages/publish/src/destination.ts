import { homedir } from "node:os";
import { resolve } from "node:path";
import { isBranchName, redact } from "@x/push-daemon";
import { PublishError } from "./errors.js";

const DEFAULT_BRANCH = "main";

/** A branch of a remote. */
export interface Destination {
  /** It may hold a credential, so it goes to git alone. */
  url: string;
  /** The URL without its credentials. */
  shown: string;
  branch: string;
}

export function checkBranch(branch: string = DEFAULT_BRANCH): string {
  if (isBranchName(branch)) return branch;
  throw new PublishError("ERR_BAD_ARGUMENT", "The branch's name is not one that git accepts.", {
    hint: "For example: main, or issues/widgets",
  });
}

/** Gives a URL or an absolute path. It refuses the forms in which a password could not be found and hidden. */
export function checkRemote(remote: string): string {
  const url = remote.trim();
  const isUrl = /^[a-z][\w+.-]*:\/\/\S+$/i.test(url);
  const isScp = /^[^\s/:]+:[^\s@]+$/.test(url);
  if (!/^$|^-|\p{Cc}/u.test(url)) {
    if (isUrl || isScp) return url;
    if (!/^[^/]*:|:\/.*@/.test(url)) return resolve(url.replace(/^~(?=\/)/, homedir));
  }
  throw new PublishError("ERR_BAD_ARGUMENT", "The remote must be a git URL, with no spaces, or a path.", {
    hint: "For example: git@example.com:acme/issues.git, https://example.com/acme/issues.git or /backup/issues.git",
  });
}

/** Checks the options, and gives undefined if they name no remote. */
export function destinationOf({
  remote,
  branch,
}: {
  remote?: string;
  branch?: string;
}): Destination | undefined {
  const checked = checkBranch(branch);
  if (remote === undefined) return undefined;
  const url = checkRemote(remote);
  return { url, shown: redact(url), branch: checked };
}
