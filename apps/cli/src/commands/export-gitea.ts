import { BriefingError, plural } from "@x/briefing";
import { printable, shellWord } from "@x/format";
import { whyMaybePrivate } from "@x/publish";
import { exportForGitea, restoreSteps } from "@x/restore";
import { FORGES, NORMALISERS } from "../forges.js";
import { interruptSignal } from "../interrupt.js";
import { openForExport, type ExportFlags } from "./export-flags.js";
import { print } from "./reading/output.js";
import { describeOffset, warnOfGaps } from "./restore-words.js";

export async function exportGiteaCommand(dirs: string[], flags: ExportFlags): Promise<void> {
  const { mirrors, unreadable } = await openForExport(dirs, flags);
  const [mirror] = mirrors;
  if (!mirror || mirrors.length + unreadable.length > 1)
    throw new BriefingError(
      "ERR_BAD_ARGUMENT",
      "This format holds one project.",
      "Give the directory of one mirror.",
    );
  const { everything, nowPrivate } = flags;
  const report = await exportForGitea(mirror.dir, NORMALISERS, flags.out, {
    everything,
    nowPrivate,
    signal: interruptSignal(),
  });
  const { out, issues, pulls, releases, reviewOffset } = report;
  warnOfGaps(report);
  const address = `https://HOST/OWNER/${shellWord(report.name)}`;
  const check = `forge-sync restore ${shellWord(mirror.dir)} --to ${address} --check${everything ? " --everything" : ""}`;
  const steps = [
    ...restoreSteps(report, !everything && whyMaybePrivate(mirror.dir, FORGES) === undefined),
    `Check the result, with --token-env NAME if the repository is private:\n${check}`,
  ];
  const lines = [
    `Exported ${plural(issues, "issue")}, ${plural(pulls, "pull request")} and ${plural(releases, "release")} to ${printable(out)}.`,
    ...describeOffset(reviewOffset),
    "To restore it:",
    ...steps.map(
      (step, at) =>
        `${at + 1}. ${step
          .split("\n")
          .map((line) => printable(line))
          .join("\n     ")}`,
    ),
  ];
  await print(`${lines.join("\n")}\n`);
}
