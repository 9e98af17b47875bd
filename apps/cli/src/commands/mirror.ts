import { checkRepository, github, GitHubAccount, tokenFromGh } from "@x/forge-github";
import { checkHost, checkProject, gitlab, GitLabAccount } from "@x/forge-gitlab";
import { tokenFromEnvironment } from "@x/forge-http";
import { checkPath, printable, type Forge, type SyncReport } from "@x/mirror";
import { checkRequestId, recordedSync } from "@x/runner/runs";
import manifest from "../../package.json" with { type: "json" };
import { EXIT, printFailure } from "../exit.js";
import { interruptSignal } from "../interrupt.js";
import { showProgress } from "../progress.js";

export interface MirrorFlags {
  tokenEnv?: string;
  apiUrl?: string;
  concurrency?: number;
  reconcile?: boolean;
  wait?: boolean;
  gh?: boolean;
  pacing?: boolean;
  closed?: boolean;
  glab?: string;
  requestId?: string;
}

function describe(report: SyncReport): string[] {
  const { counts, stopped } = report;
  const open = `open issues ${counts.open_issues}, open reviews ${counts.open_reviews}`;
  const lines = [
    `${report.identity}: ${report.state} (${open}, changed ${report.itemsChanged}, requests ${report.requests})`,
  ];
  if (!stopped) return lines;
  const left = [
    report.itemsPending > 0 && `the details of ${report.itemsPending} open items`,
    report.reconciliationInProgress && "the weekly reconciliation",
    report.backfillInProgress && "the closed items",
  ].filter(Boolean);
  const wait = stopped.reason === "quota" ? ", or add --wait" : "";
  return [
    ...lines,
    stopped.message,
    `Run again to go on${left.length > 0 ? ` with ${left.join(" and ")}` : ""}${wait}.`,
  ];
}

async function mirror(
  forge: Forge,
  dir: string,
  { reconcile, wait, requestId }: MirrorFlags,
): Promise<number> {
  const progress = await showProgress();
  const report = await recordedSync(dir, forge, {
    reconcile,
    wait,
    requestId,
    onEvent: progress.onEvent,
    onWarning: printFailure,
    programVersion: manifest.version,
    signal: interruptSignal(),
  }).finally(() => progress.stop());
  if (report.replayed) console.error("forge-sync: This request has completed before. Its outcome was:");
  for (const line of describe(report)) console.log(printable(line));
  return report.stopped?.reason === "aborted" ? EXIT.partial : EXIT[report.state];
}

/** Checks the options that both forges have, and gives the token that they name. */
function checkFlags({ tokenEnv, requestId }: MirrorFlags): string | undefined {
  if (requestId !== undefined) checkRequestId(requestId);
  return tokenEnv === undefined ? undefined : tokenFromEnvironment(tokenEnv);
}

export async function mirrorGitHub(repository: string, dir: string, flags: MirrorFlags): Promise<number> {
  const token = checkFlags(flags);
  checkRepository(repository);
  checkPath(dir);
  const account = new GitHubAccount({ ...flags, token: flags.gh ? await tokenFromGh(flags.apiUrl) : token });
  return mirror(github(repository, { account, closed: flags.closed }), dir, flags);
}

export async function mirrorGitLab(
  host: string,
  project: string,
  dir: string,
  flags: MirrorFlags,
): Promise<number> {
  const token = checkFlags(flags);
  checkHost(host);
  checkProject(project);
  checkPath(dir);
  return mirror(gitlab(project, { account: new GitLabAccount(host, { ...flags, token }) }), dir, flags);
}
