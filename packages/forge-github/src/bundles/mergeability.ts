// GitHub works out whether a pull request can be merged only once somebody asks, and tells the first to ask null.
import { APPROVAL_WORDS, codeOf, digest, field, isApproval, type ReadFile, type Watch } from "@x/mirror";
import { comments, reviews } from "../model/conversation.js";
import type { BundleReader } from "./reader.js";

/** Commits and files hold addresses too, which change when the repository is renamed. */
export function diffOf(pull: unknown): string {
  return digest([field(pull, "base", "sha"), field(pull, "head", "sha"), field(pull, "html_url")]);
}

export function isSameVersion(pull: unknown, other: unknown): boolean {
  return diffOf(pull) === diffOf(other) && field(pull, "updated_at") === field(other, "updated_at");
}

/** Whether the missing answer may be all that keeps a pull request from being called ready. */
export function awaitsMergeability(pull: unknown, read: ReadFile): boolean {
  if (field(pull, "mergeable") !== null || field(pull, "state") !== "open" || field(pull, "draft"))
    return false;
  const said = [...reviews(read("reviews.json"), ""), ...comments(read("issue-comments.json"), "")];
  return said.some((entry) => isApproval(entry, APPROVAL_WORDS));
}

/** The pull request as it is now. A spent quota gives undefined, so that what was fetched before is not lost. */
export function askAgain(reader: BundleReader): Promise<unknown> {
  return reader.objectAgain("pull.json", `/pulls/${reader.stored.number}`).catch((error: unknown) => {
    if (codeOf(error) !== "ERR_RATE_LIMITED") throw error;
  });
}

/** Makes the next run poll the pull request. */
export function watchFromNow({ since }: BundleReader): Watch {
  return { reason: "unfinished", since: new Date(since).toISOString().replace(/\.\d+/, "") };
}
