import { redact, type GitResult } from "@x/git";
import { PushError, type PushFailureKind } from "../errors.js";

/** The first match decides. "access rights" is left out on purpose: ssh says that of a refused connection too. */
const SIGNS: [PushFailureKind, RegExp][] = [
  ["hook", /hook declined|declined due to repository rule/],
  [
    "authentication",
    /could not read (Username|Password)|Authentication failed|returned error: 40[137]|Permission denied \(|Permission to .* denied|Host key verification failed/,
  ],
  [
    "network",
    /Failed to connect|Couldn't connect|Could not resolve|Connection (refused|reset|closed|timed out)|Operation (timed out|too slow)|unreachable|No route to host|Empty reply|Recv failure|returned error: (408|429|5\d\d)|RPC failed|hung up unexpectedly|unexpected disconnect|unable to access '\w+:\/\/(?!.*returned error)/,
  ],
];

const DIVERGED = "The remote branch has commits that the local one lacks, and was left as it is.";

/** A local hook writes to the same stream, so a line is taken for git's only if it has exactly this form. */
const REF_LINE = /^(.)\t[0-9a-f]{40,}:refs\/heads\/[^\t\n]+\t(.*)$/gm;

/** Git's lines about the branch, as `[flag, summary]`. A remote with several URLs gives one for each. */
function refLines(stdout: string): [string, string][] {
  return Array.from(stdout.matchAll(REF_LINE), ([, flag = "", summary = ""]) => [flag, summary]);
}

export function failureOf({ stdout, stderr }: GitResult, secrets: string[]): PushError {
  const refusals = refLines(stdout).flatMap(([flag, summary]) => (flag === "!" ? [summary] : []));
  // Git's hints advise pulling, which may be wrong for a repository that a program writes.
  const text = [...refusals, ...stderr.split("\n").filter((line) => !line.startsWith("hint:"))]
    .join("\n")
    .trim();
  const detail = redact(text, secrets) || "git ended without saying why.";
  // Only git's own verdict counts here: a hook can print anything to stderr.
  if (
    refusals.some((summary) => /^\[(remote )?rejected\] \((fetch first|non-fast-forward)\)/.test(summary))
  ) {
    return new PushError("diverged", `${DIVERGED}\n${detail}`);
  }
  // A local pre-push hook leaves no other trace.
  const isLocalHook =
    refusals.length === 0 && text.includes("failed to push some refs") && !/^(fatal:|error: RPC)/m.test(text);
  const kind = isLocalHook ? "hook" : SIGNS.find(([, sign]) => sign.test(text))?.[0];
  return new PushError(kind ?? "other", detail);
}

/** Exit code 0 is not enough: git must say that the branch was advanced, created or up to date. */
export function wasDelivered({ ok, stdout }: GitResult): boolean {
  const lines = refLines(stdout);
  return ok && lines.length > 0 && lines.every(([flag]) => " *=".includes(flag));
}
