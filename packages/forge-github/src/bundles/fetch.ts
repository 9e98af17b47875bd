import { unsupported, type Fetched, type Listed, type Stored } from "@x/mirror";
import type { Pulses } from "../graphql/pulses.js";
import { markOf } from "../graphql/verdict.js";
import { PULL } from "../layout.js";
import type { Repository } from "../repository.js";
import { hasRows } from "./checks.js";
import { fetchPull } from "./pull.js";
import { BundleReader } from "./reader.js";
import { fetchIssue } from "./timeline.js";

/** What becomes of `threads.json` when GraphQL has not told. Undefined leaves the bundle without one. */
function threadsWithoutPulse(stored: Stored, comments: unknown, pulses: Pulses | undefined): unknown {
  const hasFile =
    stored.read("threads.json") !== undefined || stored.meta?.gaps?.["threads.json"] !== undefined;
  if (Array.isArray(comments) && !hasRows(comments)) return (pulses ?? hasFile) ? [] : undefined;
  if (!pulses) return hasFile ? unsupported("Threads need a token.") : undefined;
  return pulses.whyNoThreads;
}

/** Fetches an issue or a pull request. Its pulse is from before its files, so that a change in between shows next time. */
export async function fetchBundle(
  repository: Repository,
  pulses: Pulses | undefined,
  item: Listed,
  stored: Stored,
  retry: boolean,
): Promise<Fetched> {
  const reader = new BundleReader(repository, stored, item);
  const ofPull = item.kind === PULL ? await pulses?.ofPull(item, stored) : undefined;
  const pulse = ofPull ?? pulses?.ofIssue(item);
  const fetched = await reader.session(() =>
    item.kind === PULL ? fetchPull(reader, item, retry, ofPull) : fetchIssue(reader, item),
  );
  const { files, since } = fetched;
  if (item.kind === PULL)
    files["threads.json"] =
      ofPull?.threads ?? threadsWithoutPulse(stored, files["review-comments.json"], pulses);
  if (!pulse) return fetched;
  // Answers that were saved when a quota ran out are older than the pulse, which so cannot vouch for them.
  const mark = item.open && !reader.resumes ? markOf(pulse, stored, files) : undefined;
  return { ...fetched, since: Math.min(since, pulse.at), pulse: mark };
}
