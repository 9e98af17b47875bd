// Restores a mirror through a forge's API, and checks what either route has made.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { systemClock } from "@x/backoff";
import { readManifest, type LeftOut, type Normaliser, type Target } from "@x/format";
import { readEarlier, type Earlier } from "./api/earlier.js";
import { guardItems, guardPlan, guardPrivacy, type Consent } from "./api/guard.js";
import { Journal } from "./api/journal.js";
import { makePlan, type Plan } from "./api/plan.js";
import { describeProject, needsFirstWikiPage, pushCode, pushWiki } from "./api/push.js";
import type { Run } from "./api/run.js";
import { summarise, type Summary } from "./api/summary.js";
import { FileWriter } from "./api/write-files.js";
import { writeItems } from "./api/write-items.js";
import { closeMilestones, writePlanning } from "./api/write-planning.js";
import { writeTexts } from "./api/write-texts.js";
import { check, type Check } from "./check/check.js";
import type { Expected } from "./check/expected.js";
import type { Reporting } from "./events.js";
import { expectedOfImport } from "./gitea/expected.js";
import { Remotes } from "./remotes.js";
import { Source } from "./source.js";

export interface CheckOptions extends Reporting, Consent {
  /** With false, the mirror's code is left out. Default: true. */
  code?: boolean | undefined;
}

export interface RestoreOptions extends CheckOptions {
  /** Lets a project that was public and has turned private go to a public target. */
  nowPrivate?: boolean | undefined;
}

export interface CheckReport extends Check {
  route: "api" | "importer";
  /** What the mirror itself lacks, in whole sentences. */
  gaps: string[];
  leftOut: LeftOut;
}

export interface RestoreReport {
  summary: Summary;
  /** How many writes this run has sent. */
  writes: number;
  /** What the forge refused, in whole sentences. The next run tries it again. */
  refused: string[];
  check: Check;
}

async function withScratch<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), "forge-sync-restore-"));
  try {
    return await work(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

function expectedOf(plan: Plan): Expected & { gaps: string[] } {
  return { ...plan, releases: [...plan.attachmentReleases, ...plan.releases] };
}

interface Prepared {
  source: Source;
  plan: Plan;
  earlier: Earlier;
  remotes: Remotes;
  summary: Summary;
}

async function prepare(
  dir: string,
  normalisers: readonly Normaliser[],
  target: Target,
  options: RestoreOptions,
  scratchDir: string,
): Promise<Prepared> {
  const { everything, nowPrivate, code = true, signal } = options;
  guardPrivacy(target, options);
  const source = new Source(dir, normalisers, {
    everything,
    nowPrivate: target.project.isPrivate || nowPrivate,
  });
  const earlier = await readEarlier(target, source.manifest);
  guardItems(target, source, earlier);
  const plan = await makePlan(source, target, earlier, { scratchDir, code, signal });
  const remotes = new Remotes(target, scratchDir);
  await guardPlan(target, { source, plan, earlier, remotes }, signal);
  const summary = summarise(source, target, plan, earlier);
  if (await needsFirstWikiPage(target, plan, remotes, signal))
    summary.warnings.push("The target has no wiki to push to. Save a first page of it in a browser.");
  return { source, plan, earlier, remotes, summary };
}

async function write(run: Run, { counts }: Summary): Promise<void> {
  const files = new FileWriter(run);
  await pushCode(run);
  await describeProject(run);
  await pushWiki(run);
  await files.writeAttachmentReleases();
  const ids = await writePlanning(run, files);
  const places = await writeItems(run, files, ids);
  await writeTexts(run, files, places, counts.comments);
  await closeMilestones(run, ids);
  await files.writeReleases();
}

/** Says what `restore` would do, or throws what it would. It writes nothing. */
export function planRestore(
  dir: string,
  normalisers: readonly Normaliser[],
  target: Target,
  options: RestoreOptions = {},
): Promise<Summary> {
  return withScratch(
    async (scratchDir) => (await prepare(dir, normalisers, target, options, scratchDir)).summary,
  );
}

/** Makes what the target lacks, and then reads it back. `onPlan` is called before the first write. */
export function restore(
  dir: string,
  normalisers: readonly Normaliser[],
  target: Target,
  options: RestoreOptions & { onPlan?: (summary: Summary) => void | Promise<void> } = {},
): Promise<RestoreReport> {
  const { onPlan, onEvent, signal, clock = systemClock } = options;
  return withScratch(async (scratchDir) => {
    const readAt = clock.now();
    const { source, plan, earlier, remotes, summary } = await prepare(
      dir,
      normalisers,
      target,
      options,
      scratchDir,
    );
    const journal = await Journal.open(source.dir, target, readAt, options);
    const refused: string[] = [];
    try {
      await onPlan?.(summary);
      await write({ target, plan, earlier, remotes, journal, refused, onEvent, signal }, summary);
    } finally {
      await journal.close();
    }
    const found = await readEarlier(target, source.manifest);
    return {
      summary,
      writes: journal.sent,
      refused,
      check: await check(target, expectedOf(plan), found, remotes, options),
    };
  });
}

/** Reads a project back that either route has made, and names what is missing or differs. It writes nothing. */
export function checkRestore(
  dir: string,
  normalisers: readonly Normaliser[],
  target: Target,
  options: CheckOptions = {},
): Promise<CheckReport> {
  const { code = true, signal } = options;
  return withScratch(async (scratchDir) => {
    const found = await readEarlier(target, readManifest(dir));
    const everything = found.choices?.everything ?? options.everything;
    // No text leaves the machine here.
    const source = new Source(dir, normalisers, { everything, nowPrivate: true });
    const isImport = target.rules.hasImporter && found.ours.size === 0 && found.foreign.length > 0;
    const expected = isImport
      ? await expectedOfImport(source, scratchDir, signal)
      : expectedOf(await makePlan(source, target, found, { scratchDir, code, signal, isCheck: true }));
    const result = await check(target, expected, found, new Remotes(target, scratchDir), options);
    if (!target.project.isPrivate && (everything || (source.isPrivate && !options.mayBePublic)))
      result.problems.unshift(
        `The project is not private, but holds what only members could see. Make it private${everything ? "" : ", or add --allow-private if everybody may see it"}.`,
      );
    return { ...result, route: isImport ? "importer" : "api", gaps: expected.gaps, leftOut: source.leftOut };
  });
}
