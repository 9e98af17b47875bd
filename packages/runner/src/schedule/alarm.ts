// Decides when the hooks run, from how each mirror has fared so far.
import { dirname } from "node:path";
import type { MirrorConfig } from "@x/config";
import { outcomeOf, worstOutcome, type Failure } from "../outcome.js";
import type { MirrorResult } from "./events.js";
import { Hooks, type Hooked } from "./hooks.js";
import type { RoundResult } from "./rounds.js";

const STEPS = ["sync", "publish", "push"] as const;
type Step = (typeof STEPS)[number];

interface State extends Hooked {
  mirror: MirrorConfig;
  /** The steps that failed when they last came to an end. */
  failing: Partial<Record<Step, Failure>>;
  /** Whether `on_success` has yet to be told of the latest round. */
  isNew: boolean;
}

/** What is only put off, by a quota, a lock or Ctrl-C, is no failure. A push that did not arrive is one. */
function isFailure(failure: Failure | null): failure is Failure {
  return ["failed", "refused"].includes(outcomeOf(failure)) || failure?.code === "ERR_UNREACHABLE";
}

export class Alarm {
  readonly #hooks: Hooks;
  readonly #isPushPending: (dir: string) => boolean;
  /** By directory. A mirror that is left out of a round keeps its state. */
  readonly #states = new Map<string, State>();
  /** By directory. A daemon's push can fail before the round that began it has ended. */
  readonly #pushFailures = new Map<string, Failure>();

  /** `isPushPending` tells whether a push daemon has commits of that mirror that are not known to have arrived. */
  constructor(hooks: Hooks, isPushPending: (dir: string) => boolean = () => false) {
    this.#hooks = hooks;
    this.#isPushPending = isPushPending;
  }

  /** `wasDue` tells which directories the round would have had a result for, if they were still synced. */
  endRound(round: readonly RoundResult[], wasDue: (dir: string) => boolean = () => true): void {
    const dirs = new Set(round.map(({ mirror }) => mirror.dir));
    for (const dir of this.#states.keys()) {
      // While a wildcard cannot be listed, nothing new is known of its mirrors.
      if (wasDue(dir) && wasDue(dirname(dir)) && !dirs.has(dir) && !dirs.has(dirname(dir)))
        this.#states.delete(dir);
    }
    this.#hooks.start(
      "on_failure",
      round.flatMap((each) => this.#takeIn(each)),
    );
    this.#tellOfSuccess();
  }

  /** Takes in how a push daemon's latest try ended. */
  pushEnded(dir: string, failure: Failure | null): void {
    if (failure) this.#pushFailures.set(dir, failure);
    else this.#pushFailures.delete(dir);
    const state = this.#states.get(dir);
    if (state)
      this.#hooks.start("on_failure", this.#update(state, { ...state.failing, push: failure ?? undefined }));
    this.#tellOfSuccess();
  }

  #takeIn({ mirror, result, failures }: RoundResult): Hooked[] {
    const before = this.#states.get(mirror.dir)?.failing ?? {};
    const state = { mirror, result, failing: before, isNew: true };
    this.#states.set(mirror.dir, state);
    // A step that was put off, or never began, is as good or as bad as it was.
    const now = (step: "sync" | "publish"): Failure | undefined => {
      const failure = failures[step];
      if (isFailure(failure)) return failure;
      return result[step] === "complete" ? undefined : before[step];
    };
    return this.#update(state, {
      sync: now("sync"),
      publish: now("publish"),
      push: this.#pushFailures.get(mirror.dir),
    });
  }

  /** Gives the mirror, with the failure to report, if a step has begun to fail. */
  #update(state: State, failing: State["failing"]): Hooked[] {
    const step = STEPS.find((each) => failing[each] && !state.failing[each]);
    state.failing = failing;
    const failure = step && failing[step];
    if (!failure) return [];
    const publish = step === "push" ? outcomeOf(failure) : state.result.publish;
    const outcome = worstOutcome([state.result.sync, publish ?? "complete"]);
    const result: MirrorResult = { ...state.result, publish, outcome, failure };
    return [{ mirror: state.mirror, result }];
  }

  /** A dead-man's switch that mirrors share must starve as soon as any one of them stops. */
  #tellOfSuccess(): void {
    const isGood = ({ mirror, result, failing }: State): boolean =>
      result.outcome === "complete" &&
      !STEPS.some((step) => failing[step]) &&
      !this.#isPushPending(mirror.dir);
    for (const group of Hooks.groups("on_success", this.#states.values())) {
      if (!group.some(({ isNew }) => isNew) || !group.every(isGood)) continue;
      for (const state of group) state.isNew = false;
      this.#hooks.start("on_success", group);
    }
  }
}
