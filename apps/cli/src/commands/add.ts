import { createInterface } from "node:readline";
import { defaultConfigPath, isWildcard } from "@x/config";
import { printable, shellWord } from "@x/format";
import { addMirror, needsSync, removeMirror, syncAdded, worstOutcome } from "@x/runner";
import type { Added, MirrorResult, ScheduleOptions } from "@x/runner";
import manifest from "../../package.json" with { type: "json" };
import { EXIT } from "../exit.js";
import { FORGES } from "../forges.js";
import { interruptSignal } from "../interrupt.js";
import { showProgress, sparseProgress } from "../progress.js";
import { table } from "../table.js";
import { printText } from "./schedule.js";
import { restartCommand } from "./service.js";

/** The rest are the entry's settings. */
export interface AddFlags extends Record<string, unknown> {
  config?: string;
  dir?: string;
}

function say(line: string): void {
  console.log(printable(line));
}

/** Enter means yes. The end of the input means no. */
async function ask(question: string, signal: AbortSignal): Promise<boolean> {
  process.stderr.write(`${printable(question)} [Y/n] `);
  const lines = createInterface({ input: process.stdin, signal });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (answer.done) process.stderr.write("\n");
  signal.throwIfAborted();
  return !answer.done && /^(y|yes)?$/i.test(answer.value.trim());
}

/** `watch` reads the configuration only when it starts. */
function remindOfService(): void {
  const command = restartCommand();
  if (command) say(`For the service to see this change, run: ${command}`);
}

function describe({ change, entry, mirror, keys, config }: Added): string {
  if (change === "added") return `Added ${entry.project} to ${config.path}.`;
  if (change === "changed") return `Changed ${keys.join(", ")} of ${entry.project} in ${config.path}.`;
  const through = mirror === entry ? "" : `, as part of ${entry.project}`;
  return `${mirror.project} is in ${config.path} already${through}.`;
}

/** One project gets a bar, and an owner's many projects a line each. */
async function syncWithProgress(added: Added, options: ScheduleOptions): Promise<MirrorResult[]> {
  if (isWildcard(added.entry.project))
    return syncAdded(added, { ...options, onEvent: printText, onProgress: sparseProgress() });
  const progress = await showProgress();
  return syncAdded(added, {
    ...options,
    onEvent(event) {
      progress.stop();
      printText(event);
    },
    onProgress(_project, event) {
      // The runner repeats a warning as an event of its own.
      if (event.type !== "warning") progress.onEvent(event);
    },
  }).finally(() => progress.stop());
}

function nextSteps({ config, entry }: Added, isComplete: boolean): string {
  const file = config.path === defaultConfigPath() ? "" : ` --config ${shellWord(config.path)}`;
  const me = entry.me.length > 0 ? "" : " --me YOUR_LOGIN";
  const steps = [
    [`forge-sync brief${file}${me}`, "# what needs you"],
    [`forge-sync serve${file} --open`, "# read it in a browser"],
    [`forge-sync sync${file}`, isComplete ? "# bring it up to date" : "# go on with the sync"],
  ];
  const [first = [], ...others] = isComplete ? steps : steps.toReversed();
  return `\nNext:\n${table(first, others).replace(/^/gm, "  ")}`;
}

export async function addCommand(url: string | undefined, flags: AddFlags): Promise<number> {
  const { config, dir, ...settings } = flags;
  const signal = interruptSignal();
  const options = { forges: FORGES, settings, signal, programVersion: manifest.version };
  const hasTerminal = process.stdin.isTTY && process.stderr.isTTY;
  const added = await addMirror(url, {
    ...options,
    config,
    dir,
    confirm: hasTerminal ? (question) => ask(question, signal) : undefined,
    onNote: (note) => console.error(`forge-sync: ${printable(note)}`),
  });
  say(describe(added));
  say(`Its files are in ${added.mirror.dir}.`);
  if (added.change !== "none") remindOfService();
  const results = needsSync(added, options) ? await syncWithProgress(added, options) : [];
  const outcome = worstOutcome(results.map((result) => result.outcome));
  console.log(nextSteps(added, outcome === "complete" && !results.some((result) => result.backfill_pending)));
  return EXIT[outcome];
}

export async function removeCommand(name: string, file: string | undefined): Promise<void> {
  const { config, entry, wildcard } = await removeMirror(name, { forges: FORGES, config: file });
  say(`Removed ${entry.project} from ${config.path}.`);
  say(`Its files stay in ${entry.dir}.`);
  if (wildcard) say(`From now on ${wildcard.project} takes it, unless you add it to that entry's exclude.`);
  else if (entry.publish) say("It was published. If you add it again, give it its publish key again too.");
  remindOfService();
}
