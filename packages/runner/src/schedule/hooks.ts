// Runs `on_failure` and `on_success`. The mirrors that have the same command share one run of it.
import { systemClock } from "@x/backoff";
import { loadConfig, salvageConfig, type Config, type HookConfig } from "@x/config";
import { groupBy, printable, printableJson } from "@x/format";
import { failureOf, outcomeOf, worstOutcome } from "../outcome.js";
import {
  blankResult,
  type HookName,
  type HookReport,
  type MirrorResult,
  type ScheduleOptions,
} from "./events.js";
import { runHook } from "./run-hook.js";

const PROPERTIES = { on_failure: "onFailure", on_success: "onSuccess" } as const;

/** A mirror's commands, and how it fared. */
export interface Hooked {
  mirror: HookConfig;
  result: MirrorResult;
}

function summaryOf(hook: HookName, mirrors: readonly MirrorResult[]): string {
  if (hook === "on_success") return `forge-sync: mirrors up to date: ${mirrors.length}.`;
  // A mistake in the configuration stops every mirror, and is told once.
  const lines = mirrors.map(({ project, failure }) =>
    failure?.code === "ERR_BAD_CONFIG" ? failure.message : `${project}: ${failure?.message ?? ""}`,
  );
  return [...new Set(lines)].map((line) => printable(`forge-sync: ${line}`)).join("\n");
}

export class Hooks {
  readonly #config: Config;
  readonly #options: ScheduleOptions;
  readonly #running = new Map<Promise<void>, string>();

  constructor(config: Config, options: ScheduleOptions) {
    this.#config = config;
    this.#options = options;
  }

  /** The mirrors that have a command for this hook, by command. */
  static groups<Each extends Hooked>(hook: HookName, all: Iterable<Each>): Each[][] {
    const commandOf = ({ mirror }: Each): HookConfig["onFailure"] => mirror[PROPERTIES[hook]];
    const hooked = [...all].filter((each) => commandOf(each) !== undefined);
    return [...groupBy(hooked, (each) => JSON.stringify(commandOf(each))).values()];
  }

  /** Starts each of these mirrors' commands once, and does not wait for it. */
  start(hook: HookName, mirrors: readonly Hooked[]): void {
    for (const group of Hooks.groups(hook, mirrors)) {
      const command = group[0]?.mirror[PROPERTIES[hook]] ?? [];
      const key = JSON.stringify([hook, command]);
      // Rounds may come faster than a command ends. The next brings the same good news, but bad news comes once.
      if (hook === "on_success" && [...this.#running.values()].includes(key)) continue;
      const run = this.#run(hook, command, group).finally(() => this.#running.delete(run));
      this.#running.set(run, key);
    }
  }

  /** A mistake in the configuration, such as a token's variable that cron lacks, stops every mirror. */
  async tellAndThrow(error: unknown): Promise<never> {
    const failure = failureOf(error);
    const outcome = outcomeOf(failure);
    const { mirrors, path } = this.#config;
    const stopped = mirrors.length > 0 ? mirrors : [{ ...this.#config, project: path, dir: path }];
    this.start(
      "on_failure",
      stopped.map((mirror) => ({
        mirror,
        result: { ...blankResult(mirror), outcome, sync: outcome, failure },
      })),
    );
    await this.ended();
    throw error;
  }

  async ended(): Promise<void> {
    await Promise.all(this.#running.keys());
  }

  async #run(hook: HookName, command: string | string[], group: readonly Hooked[]): Promise<void> {
    const { clock = systemClock, onEvent, hookTimeoutMs = 30_000 } = this.#options;
    const mirrors = group.map(({ result }) => result);
    const report: HookReport = {
      hook,
      time: new Date(clock.now()).toISOString(),
      config: this.#config.path,
      outcome: worstOutcome(mirrors.map(({ outcome }) => outcome)),
      text: summaryOf(hook, mirrors),
      mirrors,
    };
    const tokens = this.#config.mirrors.flatMap(({ tokenEnv = "" }) => process.env[tokenEnv]?.trim() || []);
    const input = `${printableJson(report, 0)}\n`;
    const failure = await runHook(hook, command, input, { timeoutMs: hookTimeoutMs, tokens }).then(
      () => null,
      failureOf,
    );
    onEvent?.({ event: "hook", hook, mirrors: mirrors.length, failure });
  }
}

/** Like `loadConfig`, but a mistake in the file also runs the `on_failure` at its top, since it stops every sync. */
export async function loadConfigOrAlarm(file: string | undefined, options: ScheduleOptions): Promise<Config> {
  try {
    return loadConfig(file, options);
  } catch (error) {
    return new Hooks(salvageConfig(file), options).tellAndThrow(error);
  }
}
