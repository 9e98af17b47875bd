import { resolve } from "node:path";
import { chosenToken } from "@x/forge-http";
import { printable, readManifest } from "@x/format";
import { checkOptions, whyMaybePrivate } from "@x/publish";
import {
  checkRestore,
  findTarget,
  planRestore,
  restore,
  RestoreError,
  type Check,
  type RestoreEvent,
} from "@x/restore";
import { EXIT, printFailure } from "../exit.js";
import { FORGES, loadTargets, NORMALISERS } from "../forges.js";
import { interruptSignal } from "../interrupt.js";
import { showProgress, type Progress } from "../progress.js";
import { print } from "./reading/output.js";
import { describeCheck, describePlan, warnOfGaps } from "./restore-words.js";

export interface RestoreFlags {
  to: string;
  tokenEnv?: string;
  tokenCommand?: string;
  yes?: boolean;
  check?: boolean;
  code: boolean;
  allowPrivate?: boolean;
  nowPrivate?: boolean;
  everything?: boolean;
  apiUrl?: string;
  allowHttp?: boolean;
  clientCert?: string;
  clientKey?: string;
}

function show({ onEvent }: Progress, event: RestoreEvent): void {
  if (event.type === "progress") onEvent({ ...event, type: "item", path: event.name, quotaLeft: null });
  else onEvent({ type: "warning", message: event.message });
}

async function printLines(lines: readonly string[]): Promise<void> {
  await print(lines.map((line) => `${/^ */.exec(line)?.[0] ?? ""}${printable(line)}\n`).join(""));
}

export async function restoreCommand(given: string, flags: RestoreFlags): Promise<number> {
  const { allowPrivate, nowPrivate, everything, code, apiUrl, allowHttp, clientCert, clientKey } = flags;
  const dir = resolve(given);
  checkOptions({ allowPrivate, nowPrivate, everything });
  // A wrong directory is told before the token goes anywhere.
  readManifest(dir);
  const token = chosenToken(flags);
  if (token === undefined && !flags.check) {
    const hint = "Add --token-env NAME. The token that the mirror syncs with is never used for this.";
    throw new RestoreError("ERR_BAD_ARGUMENT", "A restore needs a token that may write to the target.", hint);
  }
  const signal = interruptSignal();
  const onWarning = (warning: { message: string; hint: string }): void =>
    printFailure({ code: null, ...warning });
  const access = { token, apiUrl, allowHttp, clientCert, clientKey, signal, onWarning };
  const target = await findTarget(flags.to, await loadTargets(), access);
  const progress = await showProgress();
  const options = {
    everything,
    nowPrivate,
    code,
    signal,
    mayBePublic: allowPrivate === true || whyMaybePrivate(dir, FORGES) === undefined,
    onEvent: (event: RestoreEvent) => show(progress, event),
  };

  async function finish(check: Check): Promise<number> {
    await printLines(describeCheck(check, target.project.webUrl));
    return check.problems.length > 0 ? EXIT.failed : EXIT.complete;
  }
  if (flags.check) {
    const report = await checkRestore(dir, NORMALISERS, target, options).finally(() => progress.stop());
    warnOfGaps(report);
    return finish(report);
  }
  if (!flags.yes) {
    const summary = await planRestore(dir, NORMALISERS, target, options);
    warnOfGaps(summary);
    await printLines([...describePlan(summary), "Nothing was written. To restore, add --yes."]);
    return EXIT.complete;
  }
  const { check, summary } = await restore(dir, NORMALISERS, target, {
    ...options,
    onPlan(plan) {
      warnOfGaps(plan);
      return printLines(describePlan(plan));
    },
  }).finally(() => progress.stop());
  // The plan has just told what is not kept.
  return finish({ ...check, notKept: check.notKept.filter((line) => !summary.notKept.includes(line)) });
}
