import { syncOptionsOf, type SyncSettings } from "@x/config/settings";
import { checkPath, printable, type ForgeProvider, type Settings, type SyncReport } from "@x/mirror";
import { checkRequestId, recordedSync } from "@x/runner/runs";
import manifest from "../../package.json" with { type: "json" };
import { EXIT, printFailure } from "../exit.js";
import { interruptSignal } from "../interrupt.js";
import { showProgress } from "../progress.js";

/** A forge command's arguments and flags. */
interface MirrorArguments extends Settings, SyncSettings {
  project: string;
  dir: string;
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

export async function mirrorCommand(forge: ForgeProvider, given: MirrorArguments): Promise<number> {
  const { host, project, dir, requestId } = given;
  // Connecting may run another program for a token, so the arguments are checked first.
  if (requestId !== undefined) checkRequestId(requestId);
  if (host !== undefined) forge.check.host?.(host);
  forge.check.project(project);
  checkPath(dir);
  const signal = interruptSignal();
  const account = await forge.connect(given, {
    signal,
    onWarning: (warning) => printFailure({ code: null, ...warning }),
  });
  const progress = await showProgress();
  const report = await recordedSync(dir, account.project(project, given), {
    ...syncOptionsOf(given),
    requestId,
    onEvent: progress.onEvent,
    onWarning: printFailure,
    programVersion: manifest.version,
    signal,
  })
    .finally(() => progress.stop())
    .catch(async (error: unknown) => {
      const { explainWrongAddress } = await import("@x/runner/wrong-address");
      throw await explainWrongAddress(error, forge, given, { signal });
    });
  if (report.replayed) console.error("forge-sync: This request has completed before. Its outcome was:");
  for (const line of describe(report)) console.log(printable(line));
  return report.stopped?.reason === "aborted" ? EXIT.partial : EXIT[report.state];
}
